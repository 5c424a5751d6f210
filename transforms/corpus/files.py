"""Reading and checking the files that a manifest names."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import File, Shard
from newsmill.transforms.errors import Damaged

T = TypeVar("T")
R = TypeVar("R")

OTHER_CHECKSUM = "has another checksum"

_FILES_AT_ONCE = 4


def described(path: str, relative: str) -> File:
    """The manifest's entry for the file at `path`, from its bytes."""
    digest = hashlib.sha256()
    with storage.open_file(path) as file:
        while block := file.read(1 << 20):
            digest.update(block)
        return File(path=relative, bytes=file.size(), sha256=digest.hexdigest())


def fault_of(path: str, file: File) -> str | None:
    """How the bytes at `path` differ from the manifest's entry, or None if they do not."""
    if fault := _size_fault(storage.sizes([path])[0], file):
        return fault
    try:
        return None if described(path, file.path) == file else OTHER_CHECKSUM
    except OSError as error:
        return f"cannot be read: {error}"


def checked(path: str, file: File) -> str:
    """`path`, once its size and SHA-256 have been found to be those of `file`."""
    if fault := fault_of(path, file):
        raise Damaged(path, fault)
    return path


def checked_path(root: str, file: File) -> str:
    """Where a published file is, once it has been found whole."""
    return checked(f"{root}/{file.path}", file)


def check_hashes(root: str, files: Iterable[File]) -> None:
    list(in_threads(partial(checked_path, root), files))


def check_sizes(root: str, files: list[File]) -> None:
    """Raise unless every file is there with its size. Reads none."""
    paths = [f"{root}/{file.path}" for file in files]
    for file, path, size in zip(files, paths, storage.sizes(paths), strict=True):
        if fault := _size_fault(size, file):
            raise Damaged(path, fault)


def check_footer(root: str, shard: Shard) -> None:
    """Check a shard's documents for reading only some columns or rows of them.

    Each page has a checksum of its own, but the footer that locates the pages has none.
    """
    if not shard.documents_footer:
        checked_path(root, shard.documents)
    elif footer_sha256(path := f"{root}/{shard.documents.path}") != shard.documents_footer:
        raise Damaged(path, OTHER_CHECKSUM)


def footer_sha256(path: str) -> str:
    """The hash of a Parquet file's metadata, and of the eight bytes after it."""
    with storage.open_file(path) as file:
        size = file.size()
        length = min(size, 8 + int.from_bytes(file.read_at(4, max(0, size - 8)), "little"))
        return hashlib.sha256(file.read_at(length, size - length)).hexdigest()


def in_threads(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, for hashing files, which needs no interpreter lock."""
    with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
        yield from pool.map(function, items)


@contextmanager
def open_parquet(path: str) -> Iterator[pq.ParquetFile]:
    """Open a Parquet file of a corpus, so that a damaged page raises an error that names it."""
    try:
        with storage.open_file(path) as file:
            yield pq.ParquetFile(file, page_checksum_verification=True)
    except (OSError, UnicodeError, pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise Damaged(path, f"cannot be read: {error}") from error


def row_group(parquet: pq.ParquetFile, group: int, columns: list[str] | None) -> pa.Table:
    table = parquet.read_row_group(group, columns, use_threads=False)
    return _complete(table, parquet.metadata.row_group(group).num_rows)


def all_rows(parquet: pq.ParquetFile, columns: list[str]) -> pa.Table:
    """Like `row_group` for all of them at once, which is faster for small columns."""
    return _complete(parquet.read(columns, use_threads=False), parquet.metadata.num_rows)


def row_groups(path: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
    with open_parquet(path) as parquet:
        for group in range(parquet.num_row_groups):
            yield row_group(parquet, group, columns)


def _complete(table: pa.Table, n_rows: int) -> pa.Table:
    # A page's checksum leaves out its header, and a wrong header can hide rows.
    if table.num_columns and len(table) != n_rows:
        raise pa.ArrowInvalid("rows are missing")
    return table


def _size_fault(size: int | None, file: File) -> str | None:
    if size is None:
        return "is missing"
    return None if size == file.bytes else f"has {size:,} bytes, not {file.bytes:,}"
