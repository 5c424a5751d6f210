"""Locking a corpus folder for one writer: with a file lock on a disk, with the lease in S3."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

from filelock import FileLock, Timeout

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import MANIFEST
from newsmill.transforms.corpus.tables import TABLES
from newsmill.transforms.corpus.versions import begun_versions, stored_versions
from newsmill.transforms.errors import Busy, InputError
from newsmill.transforms.stages.publishing.lock_s3 import leased
from newsmill.transforms.work.lease import Lease
from newsmill.transforms.work.staging import WORK, CorpusFolder

_LOCK = "lock"
_OWN_FOLDERS = {
    "shards",
    "documents",
    "keys",
    "tokenizer",
    "versions",
    "benchmarks",
    *(t.name for t in TABLES),
}


def check_usable(folder: CorpusFolder) -> None:
    """Raise unless the folder is new, empty or a corpus."""
    root = folder.root
    if re.search(r"[?\\]", root):
        raise InputError(f"--out {root}: DuckDB cannot open a path with ? or \\ in it.")
    is_there = storage.is_file(root) if storage.is_remote(root) else os.path.lexists(root)
    if is_there and not storage.is_folder(root):
        raise InputError(f"--out {root} is not a folder. Name a new or empty folder.")
    # A freshly formatted disk has lost+found.
    names = set(storage.names_in(root)) - {"lost+found", WORK}
    if MANIFEST in names or stored_versions(root) or begun_versions(root):
        return
    # These may be links to another disk, or what is left of a first version that was undone.
    names -= {name for name in names & _OWN_FOLDERS if _holds_no_file(folder.published(name))}
    if names:
        raise InputError(
            f"--out {root} already holds {min(names)} and no {MANIFEST}, and nothing is "
            "overwritten. Name a corpus, or a new or empty folder."
        )


def _holds_no_file(path: str) -> bool:
    below = (f"{path}/{name}" for name in storage.names_in(path) if name != "lost+found")
    return storage.is_folder(path) and all(map(_holds_no_file, below))


@contextmanager
def locked(folder: CorpusFolder) -> Iterator[None]:
    """Be the folder's only writer, or raise `Busy`. Unfinished work stays for the next run."""
    check_usable(folder)
    with (leased if storage.is_remote(folder.root) else _file_locked)(folder):
        yield


def while_locked(folder: CorpusFolder) -> AbstractContextManager[None]:
    """A context in which a writer that has lost the lease changes nothing.

    On a disk it does nothing, as a file lock cannot be lost.
    """
    is_leased = storage.is_remote(folder.root)
    return Lease(folder.work_root, folder.attempt).guarding() if is_leased else nullcontext()


@contextmanager
def _file_locked(folder: CorpusFolder) -> Iterator[None]:
    """Hold the file lock, which ends with this process at the latest."""
    existed = storage.is_folder(folder.root)
    lock = FileLock(f"{folder.work_root}/{_LOCK}", blocking=False)
    try:
        storage.make_folder(folder.work_root)
        lock.acquire()
    except Timeout:
        raise Busy(f"Another run is writing to {folder.root}.") from None
    except OSError as error:
        raise InputError(f"--out {folder.root} cannot be written to: {error}") from None
    try:
        yield
    finally:
        with suppress(OSError):
            if storage.names_in(folder.work_root) == [_LOCK]:
                storage.remove(folder.work_root)
            if not existed and not storage.names_in(folder.root):
                storage.remove(folder.root)
        lock.release()
