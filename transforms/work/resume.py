"""Whether the work that an interrupted run left can be used."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from newsmill.transforms.base import hashing, storage
from newsmill.transforms.work import attempts
from newsmill.transforms.work.folder import WorkFolder

# Local work files are not flushed, so after a power cut a checkpoint may stand for a lost file.
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


def resume(work: WorkFolder, inputs: Iterable[str], now: datetime) -> datetime:
    """Clear the work unless it was made from these `inputs`. Gives the time at which it began."""
    if storage.is_remote(work.root):
        fingerprint = hashing.identity([attempts.work_root(work), *inputs])
        attempts.inherit(work, lambda earlier: bool(_began(earlier, fingerprint)))
    else:
        boot = _BOOT_ID.read_text() if _BOOT_ID.exists() else now.isoformat()
        fingerprint = hashing.identity([boot, work.root, *inputs])
    if began := _began(work, fingerprint):
        work.forget_failure()
        return began
    discard(work)
    storage.write_bytes(work.fingerprint, f"{fingerprint} {now.isoformat()}".encode())
    return now


def discard(work: WorkFolder) -> None:
    # First, so that a crash leaves no half-cleared work that passes for whole.
    storage.remove(work.fingerprint)
    storage.remove(work.root)


def _began(work: WorkFolder, fingerprint: str) -> datetime | None:
    with suppress(FileNotFoundError, ValueError):
        stored, began = storage.read_bytes(work.fingerprint).decode().split()
        if stored == fingerprint:
            return datetime.fromisoformat(began)
    return None
