"""Taking over the work of earlier attempts in a bucket, where each has a folder of its own.

The work is copied, not shared, because the attempt that made it may yet wake up and go on.
"""

import posixpath
import re
from collections.abc import Callable

from newsmill.transforms.base import storage
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.lease import Lease

_ATTEMPT = re.compile("[0-9a-f]{32}")


def work_root(work: WorkFolder) -> str:
    return work.root.rsplit("/", 2)[0]


def inherit(work: WorkFolder, fits: Callable[[WorkFolder], bool]) -> None:
    """Copy the work of an earlier attempt that `fits`, and delete that of all."""
    root, attempt, name = work.root.rsplit("/", 2)
    others = filter(_ATTEMPT.fullmatch, storage.names_in(root))
    earlier = [WorkFolder(f"{root}/{each}/{name}") for each in others if each != attempt]
    # After the listing, which therefore has no attempt that came after this one.
    Lease(root, attempt).confirm()
    if not fits(work) and (source := next(filter(fits, earlier), None)):
        _copy(source, work)
    for each in earlier:
        storage.remove(each.fingerprint)
        storage.remove(posixpath.dirname(each.root))


def _copy(source: WorkFolder, target: WorkFolder) -> None:
    """The fingerprint comes last, and only if the work has stood still."""
    objects = storage.objects()
    old, new = (each.root.rsplit("/", 2)[1].encode() for each in (source, target))

    def copy(path: str) -> None:
        relative = path.removeprefix(source.root)
        if "checkpoints/" in relative:
            # These name other work files.
            storage.write_bytes(target.root + relative, storage.read_bytes(path).replace(old, new))
        else:
            objects.copy(path, target.root + relative)

    storage.remove(target.fingerprint)
    storage.remove(target.root)
    before = objects.tags_below(source.root)
    try:
        list(storage.each(copy, before.keys() - {source.fingerprint}, source.root))
        if objects.tags_below(source.root) == before:
            copy(source.fingerprint)
    except FileNotFoundError:
        return
