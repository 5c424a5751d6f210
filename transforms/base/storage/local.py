"""The backend for files on this machine's disks. `storage` describes the functions."""

import errno
import os
import posixpath
import stat
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

import pyarrow as pa
from pyarrow import fs

from newsmill.transforms.errors import InputError

_FILES = fs.LocalFileSystem()
_TEMPORARY = ".tmp"
# The coarsest of any file system. Within it, a second change may leave a file's times as they are.
_CLOCK_TICK_SECONDS = 2
_FENCE: ContextVar[Callable[[], None]] = ContextVar("fence", default=lambda: None)


def readable_name(path: str) -> str:
    """A path that can be printed and stored: bytes that are not UTF-8 are spelled out."""
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _kind(path: str) -> fs.FileType:
    if (name := readable_name(path)) != path:
        raise InputError(f"The name {name} is not UTF-8. Rename it.")
    return _FILES.get_file_info(path).type


def is_file(path: str) -> bool:
    return bool(_kind(path) == fs.FileType.File)


def is_folder(path: str) -> bool:
    return bool(_kind(path) == fs.FileType.Directory)


def size(path: str) -> int:
    return int(_FILES.get_file_info(path).size)


def size_if_there(path: str) -> int | None:
    return size(path) if is_file(path) else None


def stamp(path: str) -> str | None:
    # The time of the last change, unlike that of modification, cannot be set back.
    found = os.stat(path)
    if not stat.S_ISREG(found.st_mode) or time.time() - found.st_ctime < _CLOCK_TICK_SECONDS:
        return None
    return f"{found.st_size} {found.st_ino} {found.st_mtime_ns} {found.st_ctime_ns}"


def read_if_there(path: str) -> bytes | None:
    return read_bytes(path) if is_file(path) else None


def names_in(folder: str) -> list[str]:
    # Names alone: asking about each entry would race with writers that rename theirs.
    names = os.listdir(folder) if is_folder(folder) else []
    return sorted(name for name in names if not _is_temporary(name))


def _is_temporary(name: str) -> bool:
    return name.startswith(".newsmill-") and name.endswith(_TEMPORARY)


def files_below(folder: str) -> list[str]:
    # pyarrow's listing would leave out a link to a disk that is not mounted, without a word.
    found, seen = [], set()
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = [
            name
            for name in sorted(folders)
            if name != "lost+found" and os.path.realpath(f"{parent}/{name}") not in seen
        ]
        found += [f"{parent}/{name}" for name in names]
    return sorted(found)


def _raise(error: OSError) -> None:
    raise error


def open_file(path: str) -> pa.NativeFile:
    return _FILES.open_input_file(path)


def map_file(path: str) -> pa.NativeFile:
    return pa.memory_map(path)


def read_bytes(path: str) -> bytes:
    with open_file(path) as file:
        return bytes(file.read())


def make_folder(path: str) -> None:
    _FILES.create_dir(path)


@contextmanager
def fenced(check: Callable[[], None]) -> Iterator[None]:
    """Call `check` before this thread begins or finishes a file. It stops the write by raising.

    For work that may have been cancelled. S3 needs no fence, as no two attempts share a file there.
    """
    token = _FENCE.set(check)
    try:
        yield
    finally:
        _FENCE.reset(token)


@contextmanager
def create(path: str, *, durable: bool = False) -> Iterator[pa.NativeFile]:
    check_fence = _FENCE.get()
    check_fence()
    folder = posixpath.dirname(path)
    make_folder(folder)
    temporary = f"{folder}/.newsmill-{uuid.uuid4().hex}{_TEMPORARY}"
    try:
        with _FILES.open_output_stream(temporary, compression=None) as file:
            yield file
        if durable:
            _fsync(temporary)
        check_fence()
        _FILES.move(temporary, path)
        if durable:
            _fsync(folder)
    except BaseException:
        with suppress(OSError):
            _FILES.delete_file(temporary)
        raise


def write_bytes(path: str, data: bytes | pa.Buffer, *, durable: bool = False) -> None:
    with create(path, durable=durable) as file:
        file.write(data)


def _fsync(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def begin_flush(path: str) -> None:
    # Pages that are not written yet are sent to the disk, and stay in the cache.
    if hasattr(os, "posix_fadvise"):
        with open(path, "rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def flush(top: str) -> None:
    for folder, _, names in os.walk(top):
        for path in [*(f"{folder}/{name}" for name in names), folder]:
            _fsync(path)


def move_durably(moves: list[tuple[str, str]]) -> None:
    """Move durable files, so that their new names survive a power cut too."""
    folders = set()
    for source, target in moves:
        make_folder(folder := posixpath.dirname(target))
        try:
            _FILES.move(source, target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            # A folder on the way is on another disk. A kill may have left half a copy there.
            remove_unfinished(folder)
            with open_file(source) as old, create(target, durable=True) as new:
                new.upload(old)
            remove(source)
        # The folders on the way may be new as well.
        top = posixpath.commonpath([source, target])
        while folder != top:
            folders.add(folder)
            folder = posixpath.dirname(folder)
        folders.add(top)
    for folder in folders:
        _fsync(folder)


def remove_unfinished(folder: str) -> None:
    for name in filter(_is_temporary, os.listdir(folder) if is_folder(folder) else []):
        remove(f"{folder}/{name}")


def remove(path: str) -> None:
    if is_folder(path):
        _FILES.delete_dir(path)
    elif is_file(path):
        _FILES.delete_file(path)
