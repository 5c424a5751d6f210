"""Whether the work that an interrupted run left can be used."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from newsmill.transforms import hashing, storage
from newsmill.transforms.work.scratch import Scratch

# Work files are not flushed, so after a power cut a receipt may stand for a file that is lost.
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


def resume(scratch: Scratch, inputs: Iterable[str], now: datetime) -> datetime:
    """Clear the work unless it was made from these `inputs`. Gives the time at which it began."""
    boot = _BOOT_ID.read_text() if _BOOT_ID.exists() else now.isoformat()
    fingerprint = hashing.identity([boot, scratch.root, *inputs])
    path = _fingerprint(scratch)
    with suppress(FileNotFoundError, ValueError):
        stored, began = storage.read_bytes(path).decode().split()
        if stored == fingerprint:
            scratch.forget_failure()
            return datetime.fromisoformat(began)
    discard(scratch)
    storage.write_bytes(path, f"{fingerprint} {now.isoformat()}".encode())
    return now


def discard(scratch: Scratch) -> None:
    # First, so that a crash leaves no half-cleared work that passes for whole.
    storage.remove(_fingerprint(scratch))
    storage.remove(scratch.root)


def _fingerprint(scratch: Scratch) -> str:
    return f"{scratch.root}/fingerprint"
