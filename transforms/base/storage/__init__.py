"""Reading, writing and listing files. A path is a string: a local path or an s3:// address.

The file systems of pyarrow and fsspec have neither durable writes to a disk nor writes to S3 on
condition of an ETag, and publishing needs both.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TYPE_CHECKING, Protocol, TypeVar

import pyarrow as pa

from newsmill.transforms.base.extras import require
from newsmill.transforms.base.storage import local
from newsmill.transforms.base.storage.address import checked_address
from newsmill.transforms.base.storage.address import is_remote as is_remote
from newsmill.transforms.base.storage.local import fenced as fenced
from newsmill.transforms.base.storage.local import readable_name as readable_name
from newsmill.transforms.errors import InputError

if TYPE_CHECKING:
    from newsmill.transforms.base.storage.s3 import Objects

T = TypeVar("T")
R = TypeVar("R")

_REQUESTS_AT_ONCE = 8


class _Backend(Protocol):
    """What `local` and `Objects` both do."""

    def is_file(self, path: str) -> bool: ...
    def is_folder(self, path: str) -> bool: ...
    def size(self, path: str) -> int: ...
    def size_if_there(self, path: str) -> int | None: ...
    def stamp(self, path: str) -> str | None: ...
    def names_in(self, folder: str) -> list[str]: ...
    def files_below(self, folder: str) -> list[str]: ...
    def open_file(self, path: str) -> pa.NativeFile: ...
    def map_file(self, path: str) -> pa.NativeFile: ...
    def read_bytes(self, path: str) -> bytes: ...
    def read_if_there(self, path: str) -> bytes | None: ...
    def remove(self, path: str) -> None: ...


@cache
def objects() -> "Objects":
    """The S3 backend, for what only S3 can do. A local run never imports it."""
    require("s3", "An s3:// address", "obstore", "botocore", "fsspec")
    from newsmill.transforms.base.storage.s3 import Objects

    return Objects()


def _backend(path: str) -> _Backend:
    return objects() if is_remote(path) else local


def absolute(path: str | os.PathLike[str]) -> str:
    """The user's path or address, in the form that the other functions take."""
    if "://" in (text := os.fspath(path)):
        return checked_address(text)
    return os.path.abspath(os.path.expanduser(text))


def on_disk(path: str | os.PathLike[str]) -> str:
    """Like `absolute`, but refuses an address. For the commands that cannot use S3."""
    if "://" in os.fspath(path):
        # The address is not repeated, as it may hold a password.
        raise InputError("This takes only local files, not an address. Name a path on a disk.")
    return absolute(path)


def each(function: Callable[[T], R], items: Iterable[T], location: str) -> Iterator[R]:
    """Like `map`, but in a few threads if `location` is in a bucket, where requests mostly wait."""
    if not is_remote(location):
        yield from map(function, items)
        return
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) == _REQUESTS_AT_ONCE:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def is_file(path: str) -> bool:
    return _backend(path).is_file(path)


def is_folder(path: str) -> bool:
    return _backend(path).is_folder(path)


def size(path: str) -> int:
    return _backend(path).size(path)


def sizes(paths: list[str]) -> list[int | None]:
    """The size of each file, or None where a path is not a file."""
    location = next(filter(is_remote, paths), "")
    return list(each(lambda path: _backend(path).size_if_there(path), paths, location))


def stamps(paths: list[str]) -> list[str | None]:
    """For each file, a text that is another after any change to it. None if there is no such."""
    location = next(filter(is_remote, paths), "")
    return list(each(lambda path: _backend(path).stamp(path), paths, location))


def names_in(folder: str) -> list[str]:
    """The names of the folders and finished files directly in `folder`, if that exists."""
    return _backend(folder).names_in(folder)


def files_below(folder: str) -> list[str]:
    """The paths of all files below `folder`, at any depth, broken links included."""
    return _backend(folder).files_below(folder)


def open_file(path: str) -> pa.NativeFile:
    return _backend(path).open_file(path)


def map_file(path: str) -> pa.NativeFile:
    """Map a file into memory. An S3 object is first copied to a temporary file with no name."""
    return _backend(path).map_file(path)


def read_bytes(path: str) -> bytes:
    return _backend(path).read_bytes(path)


def read_if_there(path: str) -> bytes | None:
    return _backend(path).read_if_there(path)


def make_folder(path: str) -> None:
    if not is_remote(path):
        local.make_folder(path)


def create(path: str, *, durable: bool = False) -> AbstractContextManager[pa.NativeFile]:
    """Write a file that is either whole or absent. A durable one also survives a power cut."""
    return objects().create(path) if is_remote(path) else local.create(path, durable=durable)


def write_bytes(path: str, data: bytes | pa.Buffer, *, durable: bool = False) -> None:
    if is_remote(path):
        objects().write_bytes(path, bytes(data))
    else:
        local.write_bytes(path, data, durable=durable)


def begin_flush(path: str) -> None:
    """Start writing a file to the disk in the background, so that `flush` need not wait."""
    if not is_remote(path):
        local.begin_flush(path)


def flush(folder: str) -> None:
    """Make all files below a folder durable."""
    if not is_remote(folder):
        local.flush(folder)


def move_durably(moves: list[tuple[str, str]]) -> None:
    """Move durable files so that a power cut cannot undo it. S3 objects are copied instead."""
    if moves and is_remote(location := moves[0][0]):
        list(each(lambda move: objects().copy(*move), moves, location))
    else:
        local.move_durably(moves)


def remove_unfinished(folder: str) -> None:
    """Delete the temporary files that killed writers have left directly in `folder`."""
    if not is_remote(folder):
        local.remove_unfinished(folder)


def remove(path: str) -> None:
    """Delete a file or a whole folder, if it is there."""
    _backend(path).remove(path)
