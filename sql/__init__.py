"""SQL on a corpus. `connect` is public; the submodules are internal."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

__all__ = ["connect"]


def connect(corpus: str | os.PathLike[str]) -> "DuckDBPyConnection":
    """An in-memory DuckDB connection with the views `documents`, `dropped`, `vocab` and `runs`."""
    # Imported late, since the command line loads this package just to start.
    from newsmill.sql.connection import open_corpus

    return open_corpus(os.path.abspath(os.path.expanduser(corpus)))
