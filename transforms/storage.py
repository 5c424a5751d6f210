"""Reading, writing and listing files, on `pyarrow.fs`. Paths are strings."""

import os
import posixpath
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import pyarrow as pa
from pyarrow import fs

from newsmill.transforms.errors import InputError

_FILES = fs.LocalFileSystem()
_TEMPORARY = ".tmp"


def absolute(path: str | os.PathLike[str]) -> str:
    """A path as the user gave it, in the form that the other functions take."""
    return os.path.abspath(os.path.expanduser(path))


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


def names_in(folder: str) -> list[str]:
    """The finished files and the folders directly in `folder`; none if it is missing."""
    # Names alone: asking about each entry would race with writers that rename theirs.
    names = os.listdir(folder) if is_folder(folder) else []
    return sorted(name for name in names if not _is_temporary(name))


def _is_temporary(name: str) -> bool:
    return name.startswith(".newsmill-") and name.endswith(_TEMPORARY)


def files_below(folder: str) -> list[str]:
    """Everything below `folder` that is no folder, broken links included."""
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
def create(path: str, *, durable: bool = False) -> Iterator[pa.NativeFile]:
    """Write a file under a temporary name, so that `path` is either whole or absent.

    A durable file also survives a power cut.
    """
    folder = posixpath.dirname(path)
    make_folder(folder)
    temporary = f"{folder}/.newsmill-{uuid.uuid4().hex}{_TEMPORARY}"
    try:
        with _FILES.open_output_stream(temporary, compression=None) as file:
            yield file
        if durable:
            _flush(temporary)
        _FILES.move(temporary, path)
        if durable:
            _flush(folder)
    except BaseException:
        with suppress(OSError):
            _FILES.delete_file(temporary)
        raise


def write_bytes(path: str, data: bytes, *, durable: bool = False) -> None:
    with create(path, durable=durable) as file:
        file.write(data)


def _flush(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove(path: str) -> None:
    """Delete a file or a whole folder, if it is there."""
    if is_folder(path):
        _FILES.delete_dir(path)
    elif is_file(path):
        _FILES.delete_file(path)
