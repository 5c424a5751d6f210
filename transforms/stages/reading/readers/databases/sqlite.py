"""SQLite files. One statement reads all rows, and so sees one state of the file."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice

import pyarrow as pa
from xxhash import xxh3_128_digest

from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError, NewsmillError
from newsmill.transforms.stages.reading.readers.database import Column, Extent, Table, text_rows
from newsmill.transforms.stages.reading.readers.databases.sqlite_file import (
    SQLiteFile,
    locked_by_writer,
)
from newsmill.transforms.stages.reading.readers.databases.sqlite_names import with_strict_names
from newsmill.transforms.stages.reading.readers.reader import Reader

_ROWS_A_READ = 256
_MOST_SECONDS_LOCKED = 60
# The starts of the names of SQLite's errors.
_LOCKED = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_PROTOCOL", "SQLITE_READONLY_RECOVERY")
_SYSTEM_FAULTS = ("SQLITE_IOERR", "SQLITE_FULL")


class SQLite:
    def __init__(self, file: SQLiteFile) -> None:
        self._file = file

    def tables(self) -> dict[Table, list[str]]:
        listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY name"
        tables = {Table("main", name): list[str]() for (name,) in text_rows(self, listing)}
        for table, names in tables.items():
            # A virtual table may need an extension that only its own program has.
            with suppress(sqlite3.OperationalError):
                names += self._names(f"SELECT * FROM {table.sql} LIMIT 0")
        return tables

    def columns(self, relation: str) -> list[Column]:
        sql = f"SELECT * FROM {relation} LIMIT 0"
        self._names(with_strict_names(sql, [*chain(*self.tables().values())]))
        return [Column(name, "other") for name in self._names(sql)]

    def _names(self, sql: str) -> list[str]:
        return [name for name, *_ in self._file.connection.execute(sql).description]

    def extent(self, table: Table | None) -> Extent:
        return Extent(storage.size(self._file.path))

    def batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        """The rows of one state of the file.

        If a writer disturbs it, they are those of the new state, which must begin the same way.
        """
        given = []
        try:
            for batch in self._fetched(sql):
                if self._file.is_disturbed():
                    break
                given.append(_digest(batch))
                yield batch
                if batch.num_rows < _ROWS_A_READ:
                    return
        except sqlite3.Error:
            if not self._file.is_disturbed():
                raise
        if not self._file.is_disturbed():
            return
        if self._file.has_shared_log():
            self._file.join_writer()
            again = self._fetched(sql)
            if list(map(_digest, islice(again, len(given)))) == given:
                yield from again
                return
        raise NewsmillError(f"{self._file.path} was changed while it was read. Try again.")

    def _fetched(self, sql: str) -> Iterator[pa.RecordBatch]:
        cursor = self._file.connection.execute(sql)
        names = [name for name, *_ in cursor.description]
        while rows := cursor.fetchmany(_ROWS_A_READ):
            columns = [pa.array(values, pa.large_binary()) for values in zip(*rows, strict=True)]
            yield pa.record_batch(columns, names)


def _digest(batch: pa.RecordBatch) -> bytes:
    return xxh3_128_digest(batch.serialize())


@contextmanager
def opened(path: str, timeout: int) -> Iterator[SQLite]:
    try:
        with ExitStack() as stack:
            yield SQLite(SQLiteFile(path, min(timeout, _MOST_SECONDS_LOCKED), stack))
    except sqlite3.Error as error:
        name, message = getattr(error, "sqlite_errorname", ""), f"{path} cannot be read: {error}"
        if name.startswith(_LOCKED):
            raise locked_by_writer(path) from None
        if name.startswith(_SYSTEM_FAULTS):
            raise NewsmillError(message) from None
        if "no such column" in str(error):
            message += "\nCheck its spelling. If a text is meant, put it in single quotes."
        raise InputError(message) from None


READER = Reader(
    "SQLite",
    # Windows' thumbnails are a .db too.
    doubtful_endings=(".db", ".db3", ".sqlite", ".sqlite3"),
    recognizes=lambda head: head.data.startswith(b"SQLite format 3\0"),
    connect=lambda path, timeout, _: opened(path, timeout),
)
