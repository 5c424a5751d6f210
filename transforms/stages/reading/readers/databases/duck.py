"""DuckDB files. Nobody can write to one while it is open."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError, NewsmillError
from newsmill.transforms.stages.reading.readers.database import (
    Column,
    Extent,
    Table,
    by_table,
    columns_of,
    text_rows,
)
from newsmill.transforms.stages.reading.readers.reader import Reader

_ROWS_A_READ = 2048
# One thread gives the rows of any query in the same order each time.
_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "threads": 1,
    "memory_limit": "1GB",
}
_TABLES = """
    SELECT table_schema, table_name, column_name FROM information_schema.columns
    WHERE table_catalog = current_database()
    ORDER BY table_schema <> 'main', table_schema, table_name, ordinal_position
"""


class DuckDB:
    def __init__(self, path: str, connection: duckdb.DuckDBPyConnection) -> None:
        self._path, self._connection = path, connection

    def tables(self) -> dict[Table, list[str]]:
        return by_table(text_rows(self, _TABLES))

    def columns(self, relation: str) -> list[Column]:
        result = self._connection.sql(f"SELECT * FROM {relation} LIMIT 0")
        columns = columns_of(result.to_arrow_table().schema)
        # Arrow is told only that JSON is text.
        return [
            column._replace(sort="json") if str(kind) == "JSON" else column
            for column, kind in zip(columns, result.types, strict=True)
        ]

    def extent(self, table: Table | None) -> Extent:
        return Extent(storage.size(self._path))

    def batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        yield from self._connection.sql(sql).to_arrow_reader(_ROWS_A_READ)


@contextmanager
def opened(path: str) -> Iterator[DuckDB]:
    try:
        with duckdb.connect(path, read_only=True, config=_CONFIG) as connection:
            connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            yield DuckDB(path, connection)
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        if "Could not set lock" in str(error):
            raise NewsmillError(f"{path} is locked by a writer. Try again later.") from None
        # Only its words tell a failing disk from a damaged file.
        fault = NewsmillError if "Could not read from file" in str(error) else InputError
        raise fault(f"{path} cannot be read: {error}") from None


READER = Reader(
    "DuckDB",
    doubtful_endings=(".duckdb", ".ddb"),
    recognizes=lambda head: head.data[8:12] == b"DUCK" and head.data[14:15] == b"\0",
    connect=lambda path, *_: opened(path),
)
