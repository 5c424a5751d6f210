"""Reading and checking the files that a manifest names."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import File, Manifest
from newsmill.transforms.errors import NewsmillError


@contextmanager
def open_parquet(path: str) -> Iterator[pq.ParquetFile]:
    """Open a Parquet file of a corpus, so that damage in it raises an error that names it."""
    try:
        with storage.open_file(path) as file:
            yield pq.ParquetFile(file, page_checksum_verification=True)
    except (OSError, pa.ArrowInvalid) as error:
        raise NewsmillError(
            f"{path} cannot be read: {error}\nnewsmill verify names the damaged files of a corpus."
        ) from error


def row_groups(path: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
    with open_parquet(path) as parquet:
        for group in range(parquet.num_row_groups):
            yield parquet.read_row_group(group, columns, use_threads=False)


def described(path: str, relative: str) -> File:
    """The manifest's entry for the file at `path`, from its bytes."""
    digest = hashlib.sha256()
    with storage.open_file(path) as file:
        while block := file.read(8 << 20):
            digest.update(block)
        return File(path=relative, bytes=file.size(), sha256=digest.hexdigest())


def check_complete(root: str, manifest: Manifest) -> None:
    """Raise unless every file is there with its size."""
    paths = [f"{root}/{file.path}" for file in manifest.files()]
    for file, path, size in zip(manifest.files(), paths, storage.sizes(paths), strict=True):
        if size != file.bytes:
            raise NewsmillError(
                f"The corpus is damaged: {path} is missing or has another size. "
                "Restore it from a backup; newsmill verify names all such files."
            )
