"""The file system through which DuckDB reads a corpus in a bucket.

DuckDB's own S3 reader is an extension to be downloaded, and obstore's fsspec adapter would let SQL
read and write any object.
"""

import glob
import threading
from datetime import UTC, datetime
from typing import Any

from fsspec import AbstractFileSystem

from newsmill.transforms.base.storage.object_file import ObjectFile
from newsmill.transforms.errors import InputError


class _FileForEachThread(threading.local):
    """An object that each thread opens anew, as DuckDB's threads seek and read without a lock."""

    def __init__(self, address: str) -> None:
        self._file = ObjectFile(address)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


class BucketFiles(AbstractFileSystem):  # type: ignore[misc]
    """Read-only access to one manifest's files. DuckDB fetches only the columns that it needs."""

    protocol = "s3"
    cachable = False

    def __init__(self, sizes: dict[str, int]) -> None:
        super().__init__()
        self._sizes = sizes
        self._patterns = {glob.escape(path): path for path in sizes}

    @classmethod
    def _strip_protocol(cls, path: str) -> str:
        return path

    def glob(self, path: str, maxdepth: int | None = None, **options: Any) -> list[str]:
        return [self._allowed(self._patterns.get(path, path))]

    def info(self, path: str, **options: Any) -> dict[str, Any]:
        return {"name": path, "size": self._sizes[self._allowed(path)], "type": "file"}

    def modified(self, path: str) -> datetime:
        """A fixed time, as a published file never changes."""
        return datetime.fromtimestamp(0, UTC)

    def _open(self, path: str, mode: str = "rb", **options: Any) -> _FileForEachThread:
        if mode != "rb":
            raise InputError("SQL cannot write to a bucket. Name a local file.")
        return _FileForEachThread(self._allowed(path))

    def _allowed(self, path: str) -> str:
        if path not in self._sizes:
            raise InputError(f"In a bucket, SQL reaches only the corpus's files, not {path}.")
        return path
