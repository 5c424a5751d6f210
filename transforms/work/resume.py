"""Carrying on from the work of an interrupted run, if that run had the same inputs.

In a bucket each attempt has a work folder of its own. An earlier attempt's work is copied, not
shared, because that attempt may only be frozen, and may wake up and write again.
"""

import posixpath
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from newsmill.transforms.base import hashing, storage
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.lease import Lease

# Local work files are not flushed, so after a power cut a checkpoint may stand for a lost file.
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_ATTEMPT = re.compile("[0-9a-f]{32}")


def resume(work: WorkFolder, inputs: Iterable[str], now: datetime) -> datetime:
    """Keep the earlier work if it was made from these `inputs`, and else start afresh.

    Returns the time at which the work began, which is `now` for a fresh start.
    """
    if storage.is_remote(work.root):
        work_root, _, _ = _split(work)
        fingerprint = hashing.identity([work_root, *inputs])
        _take_over_earlier_attempts(work, fingerprint)
    else:
        boot = _BOOT_ID.read_text() if _BOOT_ID.exists() else now.isoformat()
        fingerprint = hashing.identity([boot, work.root, *inputs])
    if began := _start_time(work, fingerprint):
        work.forget_failure()
        return began
    discard(work)
    storage.write_bytes(work.fingerprint, f"{fingerprint} {now.isoformat()}".encode())
    return now


def discard(work: WorkFolder) -> None:
    """Delete a work folder."""
    # First, so that a crash leaves no half-deleted work that passes for whole.
    storage.remove(work.fingerprint)
    storage.remove(work.root)


def discard_all_but(work: WorkFolder, step: str, units: Collection[int]) -> None:
    """Delete all work but these units of one step, whose tables are in the folder of its name."""
    spared = {step, "checkpoints", *map(posixpath.basename, (work.fingerprint, work.log))}
    stale = [f"checkpoints/{name}" for name in storage.names_in(work.folder("checkpoints"))]
    stale = [name for name in stale if name != f"checkpoints/{step}"]
    tables = [f"{step}/{table}" for table in storage.names_in(work.folder(step))]
    for folder in (f"checkpoints/{step}", *tables):
        names = storage.names_in(work.folder(folder))
        stale += [f"{folder}/{name}" for name in names if int(name) not in units]
    stale += [name for name in storage.names_in(work.root) if name not in spared]
    for name in stale:
        storage.remove(work.folder(name))


def _start_time(work: WorkFolder, fingerprint: str) -> datetime | None:
    """When the work began, or None if it does not have this fingerprint."""
    with suppress(FileNotFoundError, ValueError):
        stored, began = storage.read_bytes(work.fingerprint).decode().split()
        if stored == fingerprint:
            return datetime.fromisoformat(began)
    return None


def _split(work: WorkFolder) -> list[str]:
    """The three parts of a work folder's address in a bucket: WORK_ROOT/ATTEMPT/NAME."""
    return work.root.rsplit("/", 2)


def _take_over_earlier_attempts(work: WorkFolder, fingerprint: str) -> None:
    """Copy the work of an earlier attempt with this fingerprint, then delete all earlier work."""
    work_root, attempt, name = _split(work)
    attempts = filter(_ATTEMPT.fullmatch, storage.names_in(work_root))
    earlier = [WorkFolder(f"{work_root}/{each}/{name}") for each in attempts if each != attempt]
    # If the lease is still ours after the listing, none of those attempts came after this one.
    Lease(work_root, attempt).confirm()
    usable = (each for each in earlier if _start_time(each, fingerprint))
    if not _start_time(work, fingerprint) and (source := next(usable, None)):
        _copy(source, work)
    for each in earlier:
        storage.remove(each.fingerprint)
        storage.remove(posixpath.dirname(each.root))


def _copy(source: WorkFolder, target: WorkFolder) -> None:
    """Copy an attempt's work. The fingerprint comes last, and only if nothing changed meanwhile."""
    objects = storage.objects()
    old, new = (_split(each)[1].encode() for each in (source, target))

    def copy(path: str) -> None:
        relative = path.removeprefix(source.root)
        if "checkpoints/" in relative:
            # These hold the paths of other work files, with the attempt's name in them.
            storage.write_bytes(target.root + relative, storage.read_bytes(path).replace(old, new))
        else:
            objects.copy(path, target.root + relative)

    discard(target)
    before = objects.tags_below(source.root)
    with suppress(FileNotFoundError):
        list(storage.each(copy, before.keys() - {source.fingerprint}, source.root))
        if objects.tags_below(source.root) == before:
            copy(source.fingerprint)
