"""Taking over the work of earlier attempts in a bucket, where each has a folder of its own.

The work is copied, not shared, because the attempt that made it may yet wake up and go on.
"""

import posixpath
import re
from collections.abc import Callable

from newsmill.transforms.base import storage
from newsmill.transforms.work.folder import Scratch
from newsmill.transforms.work.lease import Lease

_ATTEMPT = re.compile("[0-9a-f]{32}")


def work_folder(scratch: Scratch) -> str:
    return scratch.root.rsplit("/", 2)[0]


def inherit(scratch: Scratch, fits: Callable[[Scratch], bool]) -> None:
    """Copy the work of an earlier attempt that `fits`, and delete that of all."""
    work, attempt, name = scratch.root.rsplit("/", 2)
    others = filter(_ATTEMPT.fullmatch, storage.names_in(work))
    earlier = [Scratch(f"{work}/{each}/{name}") for each in others if each != attempt]
    # After the listing, which therefore has no attempt that came after this one.
    Lease(work, attempt).confirm()
    if not fits(scratch) and (source := next(filter(fits, earlier), None)):
        _copy(source, scratch)
    for each in earlier:
        storage.remove(each.fingerprint)
        storage.remove(posixpath.dirname(each.root))


def _copy(source: Scratch, target: Scratch) -> None:
    """The fingerprint comes last, and only if the work has stood still."""
    objects = storage.objects()
    old, new = (each.root.rsplit("/", 2)[1].encode() for each in (source, target))

    def copy(path: str) -> None:
        relative = path.removeprefix(source.root)
        if "receipts/" in relative or relative.startswith("/published/"):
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
