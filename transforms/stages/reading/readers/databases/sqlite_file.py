"""Opening a SQLite file without leaving anything beside it that its owner cannot write.

To read in WAL mode SQLite makes a `-wal` and a `-shm` file, unless a writer has. That fails in a
read-only folder, and another user's files lock the writer out. So a guest uses these files if they
are there, and else reads the database alone, for as long as no writer comes.
"""

import fcntl
import os
import shutil
import sqlite3
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import BinaryIO

from newsmill.transforms.errors import NewsmillError

# From SQLite's file format: where it says WAL mode, and the length and start of a reader's lock.
_READ_VERSION, _WAL = 19, b"\2"
_SHARED_LOCK = (510, 0x4000_0002)
_PAUSE_SECONDS = 0.05


def locked_by_writer(path: str) -> NewsmillError:
    return NewsmillError(f"{path} is locked by a writer. Try again later.")


class SQLiteFile:
    """A read-only `connection`, which `stack` closes. What it gives is void once `is_disturbed`."""

    def __init__(self, path: str, patience: int, stack: ExitStack) -> None:
        self.path, self._patience, self._stack = path, patience, stack
        self._real = os.path.realpath(path)
        # The state of the files, if SQLite's own locks do not keep it.
        self._relied_on: object = None
        if _is_ours(self._real):
            self._connect(self._real)
            return
        # Closing the file anywhere in this process would drop its locks, so it is opened once.
        file = stack.enter_context(Path(self._real).open("rb"))  # noqa: SIM115
        if os.pread(file.fileno(), 1, _READ_VERSION) != _WAL:
            self._connect(self._real)
            return
        self._lock(file)
        state = self._state()
        if self.has_shared_log():
            self._connect(self._real)
            return
        self._relied_on = state
        if os.path.exists(log := f"{self._real}-wal") and os.path.getsize(log):
            self._connect(self._copy(file, log))
        else:
            self._connect(self._real, "&immutable=1")

    def has_shared_log(self) -> bool:
        return all(os.path.exists(self._real + ending) for ending in ("-wal", "-shm"))

    def is_disturbed(self) -> bool:
        return self._relied_on is not None and self._relied_on != self._state()

    def join_writer(self) -> None:
        """Connect anew, through the log that a writer has made."""
        self._relied_on = None
        self._connect(self._real)

    def _state(self) -> object:
        status = os.stat(self._real)
        return status.st_mtime_ns, status.st_size, self.has_shared_log()

    def _lock(self, file: BinaryIO) -> None:
        """Take a reader's lock. Writers go on, but none can delete its log and leave unnoticed."""
        for _ in range(round(self._patience / _PAUSE_SECONDS)):
            try:
                fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB, *_SHARED_LOCK)
            except (BlockingIOError, PermissionError):
                time.sleep(_PAUSE_SECONDS)
            else:
                return
        raise locked_by_writer(self.path)

    def _copy(self, file: BinaryIO, log: str) -> str:
        """A private copy. A backup may have rows in a log whose `-shm` has to be made again."""
        copy = f"{self._stack.enter_context(tempfile.TemporaryDirectory())}/copy"
        with open(copy, "wb") as target:
            shutil.copyfileobj(file, target)
        shutil.copyfile(log, f"{copy}-wal")
        return copy

    def _connect(self, path: str, options: str = "") -> None:
        address = f"{Path(path).as_uri()}?mode=ro{options}"
        self.connection = sqlite3.connect(address, uri=True, timeout=self._patience)
        self._stack.enter_context(closing(self.connection))
        self.connection.text_factory = bytes
        self.connection.execute("PRAGMA query_only = ON")


def _is_ours(path: str) -> bool:
    """Whether SQLite can make files beside this one that are its owner's. Root's are given away."""
    writable = all(os.access(each, os.W_OK) for each in (path, os.path.dirname(path)))
    return writable and os.geteuid() in (0, os.stat(path).st_uid)
