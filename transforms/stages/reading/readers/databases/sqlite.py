"""SQLite files. One statement reads all rows, and so sees one state of the file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError, NewsmillError
from newsmill.transforms.stages.reading.readers.database import Column, Extent, Table, text_rows
from newsmill.transforms.stages.reading.readers.reader import Reader

_ROWS_A_READ = 256
_MOST_SECONDS_LOCKED = 60


class SQLite:
    def __init__(self, path: str, connection: sqlite3.Connection) -> None:
        self._path, self._connection = path, connection

    def tables(self) -> dict[Table, list[str]]:
        listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY name"
        tables = {Table("main", name): list[str]() for (name,) in text_rows(self, listing)}
        for table, names in tables.items():
            # A virtual table may need an extension that only its own program has.
            with suppress(sqlite3.OperationalError):
                names += [column.name for column in self.columns(table.sql)]
        return tables

    def columns(self, relation: str) -> list[Column]:
        cursor = self._connection.execute(f"SELECT * FROM {relation} LIMIT 0")
        return [Column(name, "other") for name, *_ in cursor.description]

    def extent(self, table: Table | None) -> Extent:
        return Extent(storage.size(self._path))

    def batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        cursor = self._connection.execute(sql)
        names = [name for name, *_ in cursor.description]
        while rows := cursor.fetchmany(_ROWS_A_READ):
            columns = [pa.array(values, pa.large_binary()) for values in zip(*rows, strict=True)]
            yield pa.record_batch(columns, names)


@contextmanager
def opened(path: str, timeout: int) -> Iterator[SQLite]:
    address = Path(path).as_uri() + "?mode=ro"
    try:
        waiting = min(timeout, _MOST_SECONDS_LOCKED)
        with closing(sqlite3.connect(address, uri=True, timeout=waiting)) as connection:
            connection.text_factory = bytes
            connection.execute("PRAGMA query_only = ON")
            yield SQLite(path, connection)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            raise NewsmillError(f"{path} is locked by a writer. Try again later.") from None
        raise InputError(f"{path} cannot be read: {error}") from None


READER = Reader(
    "SQLite",
    # Windows' thumbnails are a .db too.
    doubtful_endings=(".db", ".db3", ".sqlite", ".sqlite3"),
    recognizes=lambda head: head.data.startswith(b"SQLite format 3\0"),
    connect=lambda path, timeout, _: opened(path, timeout),
)
