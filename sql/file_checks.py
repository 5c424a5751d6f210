"""The SQL function that hashes a file before a query uses it, as DuckDB reads no checksum."""

from collections import defaultdict
from collections.abc import Callable
from threading import Lock

import duckdb
import pyarrow as pa
from duckdb.func import PythonUDFType

from newsmill.transforms.corpus.files import checked
from newsmill.transforms.corpus.manifest import Manifest


def register_file_checks(
    connection: duckdb.DuckDBPyConnection, root: str, manifest: Manifest
) -> Callable[[str], None]:
    """Define `_is_whole(path)`, which is true or raises. Returns the same check for Python.

    Each file is hashed once for a connection.
    """
    unchecked = {f"{root}/{file.path}": file for file in manifest.files()}
    locks: dict[str, Lock] = defaultdict(Lock)

    def check(path: str) -> None:
        with locks[path]:
            if path in unchecked:
                del unchecked[checked(path, unchecked[path])]

    def is_whole(paths: pa.ChunkedArray) -> pa.Array:
        for path in paths.unique().to_pylist():
            check(path)
        return paths.is_valid()

    connection.create_function(
        "_is_whole",
        is_whole,
        [duckdb.sqltype("VARCHAR")],
        duckdb.sqltype("BOOLEAN"),
        type=PythonUDFType.ARROW,
    )
    return check
