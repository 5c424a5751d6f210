"""SQL on a corpus. `connect` is public; the submodules are internal."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

__all__ = ["connect"]


def connect(corpus: str | os.PathLike[str], version: int | None = None) -> "DuckDBPyConnection":
    """An in-memory DuckDB connection with the corpus's views, such as `documents` and `vocab`."""
    # Imported late, since the command line loads this package just to start.
    from newsmill.sql.connection import open_corpus
    from newsmill.transforms.base import storage
    from newsmill.transforms.corpus.manifest import read_manifest

    root = storage.absolute(corpus)
    return open_corpus(root, read_manifest(root, version))
