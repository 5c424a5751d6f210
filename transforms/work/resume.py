"""Whether the work that an interrupted run left can be used."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from newsmill.transforms.base import hashing, storage
from newsmill.transforms.work import attempts
from newsmill.transforms.work.folder import Scratch

# Local work files are not flushed, so after a power cut a receipt may stand for a lost file.
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


def resume(scratch: Scratch, inputs: Iterable[str], now: datetime) -> datetime:
    """Clear the work unless it was made from these `inputs`. Gives the time at which it began."""
    if storage.is_remote(scratch.root):
        fingerprint = hashing.identity([attempts.work_folder(scratch), *inputs])
        attempts.inherit(scratch, lambda earlier: bool(_began(earlier, fingerprint)))
    else:
        boot = _BOOT_ID.read_text() if _BOOT_ID.exists() else now.isoformat()
        fingerprint = hashing.identity([boot, scratch.root, *inputs])
    if began := _began(scratch, fingerprint):
        scratch.forget_failure()
        return began
    discard(scratch)
    storage.write_bytes(scratch.fingerprint, f"{fingerprint} {now.isoformat()}".encode())
    return now


def discard(scratch: Scratch) -> None:
    # First, so that a crash leaves no half-cleared work that passes for whole.
    storage.remove(scratch.fingerprint)
    storage.remove(scratch.root)


def _began(scratch: Scratch, fingerprint: str) -> datetime | None:
    with suppress(FileNotFoundError, ValueError):
        stored, began = storage.read_bytes(scratch.fingerprint).decode().split()
        if stored == fingerprint:
            return datetime.fromisoformat(began)
    return None
