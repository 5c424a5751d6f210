"""The backend for S3: objects as files. A folder exists while an object lies below it.

obstore's fsspec adapter has no conditional writes, so this calls its client directly.
"""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING

import pyarrow as pa

from newsmill.transforms.base.storage.address import SCHEME, split
from newsmill.transforms.base.storage.connection import Changed, NotSupported, request
from newsmill.transforms.base.storage.object_file import ObjectFile
from newsmill.transforms.errors import NewsmillError

if TYPE_CHECKING:
    from obstore import ObjectMeta, PutMode

_PART_BYTES = 16 << 20
_TRIES = 5

_GUARD: ContextVar[Callable[[], object] | None] = ContextVar("guard", default=None)


@dataclass(frozen=True)
class Stored:
    """An object's content and ETag, and when it was `written` by the server's clock."""

    data: bytes
    tag: str
    written: datetime


class Objects:
    """The functions of `storage` for S3, and conditional writes."""

    def is_file(self, path: str) -> bool:
        return bool(split(path)[1] and _head(path))

    def is_folder(self, path: str) -> bool:
        return bool(self.names_in(path)) or not split(path)[1]

    def size(self, path: str) -> int:
        with request(path) as (client, key):
            return client.head(key)["size"]

    def size_if_there(self, path: str) -> int | None:
        return found["size"] if (found := _head(path)) else None

    def stamp(self, path: str) -> str | None:
        return _tag(path)

    def names_in(self, folder: str) -> list[str]:
        with request(folder) as (client, key):
            found = client.list_with_delimiter(key or None)
            # SeaweedFS goes on listing a folder for a while after its last object is deleted.
            filled = (each for each in found["common_prefixes"] if any(client.list(each)))
            keys = {*filled, *(each["path"] for each in found["objects"])}
        return sorted(each.rpartition("/")[2] for each in keys - {key})

    def files_below(self, folder: str) -> list[str]:
        return sorted(self.tags_below(folder))

    def tags_below(self, folder: str) -> dict[str, str | None]:
        """The ETag of each object below `folder`, by address."""
        with request(folder) as (client, key):
            found = client.list(key or None, chunk_size=1000).collect()
        # Consoles make a folder by storing an empty object under its name.
        folders = {key, *(each["path"].rpartition("/")[0] for each in found)}
        return {
            f"{SCHEME}{split(folder)[0]}/{each['path']}": each["e_tag"]
            for each in found
            if each["size"] or each["path"] not in folders
        }

    def open_file(self, path: str) -> pa.NativeFile:
        return pa.PythonFile(ObjectFile(path), mode="r")

    def map_file(self, path: str) -> pa.NativeFile:
        return pa.BufferReader(_mapped(path, _tag(path)))

    def read(self, path: str) -> Stored:
        with request(path) as (client, key):
            found = client.get(key)
            meta = found.meta
            return Stored(bytes(found.bytes()), meta["e_tag"] or "", meta["last_modified"])

    def read_bytes(self, path: str) -> bytes:
        return self.read(path).data

    def read_if_there(self, path: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return self.read_bytes(path)
        return None

    @contextmanager
    def create(self, path: str) -> Iterator[pa.NativeFile]:
        with tempfile.SpooledTemporaryFile(_PART_BYTES) as spool:
            yield pa.PythonFile(spool, mode="w")
            size = spool.tell()
            spool.seek(0)
            if size <= _PART_BYTES or _GUARD.get():
                self.write_bytes(path, spool.read())
                return
            with request(path) as (client, key):
                parts = iter(lambda: spool.read(_PART_BYTES), b"")
                client.put(key, parts, chunk_size=_PART_BYTES, max_concurrency=2)

    def write_bytes(self, path: str, data: bytes) -> None:
        if not (check := _GUARD.get()):
            with request(path) as (client, key):
                client.put(key, data, chunk_size=_PART_BYTES)
            return
        for _ in range(_TRIES):
            # In this order: whatever is written after the check makes the condition fail.
            tag = _tag(path)
            check()
            if self.write_if(path, data, tag):
                return
        raise NewsmillError(f"Another program keeps changing {path}.")

    def write_if(self, path: str, data: bytes, tag: str | None) -> bool:
        """Write if the object has the ETag `tag` or, with None, if there is no object.

        Returns whether the object now holds `data`.
        """
        for _ in range(_TRIES):
            if _put_if(path, data, tag):
                return True
            # The client repeats a request whose answer was lost, and then meets its own write.
            # A write is also refused while another is under way, which may yet fail.
            if (found := self.read_if_there(path)) is not None or tag:
                return found == data
        raise NewsmillError(f"The server keeps refusing to create {path}.")

    def honours_conditions(self, path: str) -> bool:
        """Whether the server obeys If-Match and If-None-Match. Leaves a test object at `path`."""
        self.write_bytes(path, b"first")
        first = _tag(path)
        try:
            if _put_if(path, b"again", None) or not _put_if(path, b"second", first):
                return False
            return not _put_if(path, b"third", first)
        except NotSupported:
            return False

    @contextmanager
    def guarded(self, check: Callable[[], object]) -> Iterator[None]:
        """Call `check` before each write or delete in this context. It stops them by raising.

        A write then replaces only the object that was there when `check` passed.
        """
        token = _GUARD.set(check)
        try:
            yield
        finally:
            _GUARD.reset(token)

    def copy(self, source: str, target: str) -> None:
        """Have the server copy an object within its bucket."""
        with request(source) as (client, key):
            client.copy(key, split(target)[1])

    def remove(self, path: str) -> None:
        self.remove_all([path] if self.is_file(path) else self.files_below(path))

    def remove_all(self, paths: list[str]) -> None:
        if check := _GUARD.get():
            check()
        if paths:
            with request(paths[0]) as (client, _):
                client.delete([split(path)[1] for path in paths])


def _head(path: str) -> "ObjectMeta | None":
    with suppress(FileNotFoundError), request(path) as (client, key):
        return client.head(key)
    return None


def _tag(path: str) -> str | None:
    return found["e_tag"] if (found := _head(path)) else None


def _put_if(path: str, data: bytes, tag: str | None) -> bool:
    mode: PutMode = {"e_tag": tag} if tag else "create"
    with suppress(Changed, FileNotFoundError), request(path) as (client, key):
        client.put(key, data, mode=mode, use_multipart=False)
        return True
    return False


@lru_cache(maxsize=1)
def _mapped(path: str, tag: str | None) -> pa.Buffer:
    """A mapped copy of an object. Cached, as a worker looks up known articles for each unit."""
    with ObjectFile(path) as source, tempfile.TemporaryFile() as copy:
        while block := source.read(_PART_BYTES):
            copy.write(block)
        copy.flush()
        # Arrow maps only by name, and a file with a real one would outlast a kill.
        with pa.memory_map(f"/dev/fd/{copy.fileno()}") as mapped:
            return mapped.read_buffer()
