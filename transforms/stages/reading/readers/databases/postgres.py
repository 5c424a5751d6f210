"""PostgreSQL. All workers read from the snapshot of the connection that planned their work."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import pairwise

import pyarrow as pa

from newsmill.transforms.stages.reading.readers.database import (
    Column,
    Extent,
    Table,
    by_table,
    columns_of,
    literal,
    text_rows,
)
from newsmill.transforms.stages.reading.readers.databases.postgres_link import Link
from newsmill.transforms.stages.reading.readers.reader import Reader

RANGE_BYTES = 16 << 20
_MOST_RANGES = 64
_MOST_SECONDS_LOCKED = 60
_FIRST_WITH_RANGE_SCANS = 140_000
# The number of the column `ctid`. A grant of single columns leaves it out.
_CTID = "(-1)"

_SESSION = {
    "TimeZone": "UTC",
    "DateStyle": "ISO",
    "standard_conforming_strings": "on",
    "statement_timeout": "0",
    "idle_in_transaction_session_timeout": "0",
    "transaction_timeout": "0",
    # Either would give the same rows in another order each time.
    "synchronize_seqscans": "off",
    "max_parallel_workers_per_gather": "0",
    "jit": "off",
}
# A column that the user may not read has no name here.
_TABLES = """
    SELECT nspname::text, relname::text,
        CASE WHEN has_column_privilege(c.oid, attnum, 'SELECT') THEN attname::text END
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
    WHERE relkind IN ('r', 'p', 'm', 'v', 'f') AND nspname !~ '^(pg_|information_schema$)'
    ORDER BY NOT pg_table_is_visible(c.oid), nspname, relname, attnum
"""
_EXTENT = """
    WITH RECURSIVE family(id) AS (
        SELECT {table}::regclass::oid
        UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = id
    )
    SELECT sum(pg_table_size(id))::text,
        (max(pg_relation_size(id)) / current_setting('block_size')::int)::text,
        (bool_and(relkind IN ('r', 'p', 'm') AND coalesce(amname, 'heap') = 'heap')
            AND has_column_privilege({table}::regclass, {ctid}::int2, 'SELECT')
            AND current_setting('server_version_num')::int >= {version})::text
    FROM family JOIN pg_class c ON c.oid = id LEFT JOIN pg_am a ON a.oid = relam
"""


class PostgreSQL:
    def __init__(self, link: Link) -> None:
        self._link = link

    def tables(self) -> dict[Table, list[str]]:
        return by_table(text_rows(self, _TABLES))

    def columns(self, relation: str) -> list[Column]:
        # This also takes the lock that keeps TRUNCATE, which no snapshot hides, waiting.
        return columns_of(self._link.schema(f"SELECT * FROM {relation} LIMIT 0"))

    def extent(self, table: Table | None) -> Extent:
        """Export a snapshot, and measure a table and divide it into ranges of `ctid`.

        That is the row's address: a key that every table has, in the disk's order.
        """
        [[snapshot]] = text_rows(self, "SELECT pg_export_snapshot()")
        if not table:
            return Extent(0, (), snapshot)
        sql = _EXTENT.format(table=literal(table.sql), ctid=_CTID, version=_FIRST_WITH_RANGE_SCANS)
        [[size, blocks, divisible]] = text_rows(self, sql)
        count = min(_MOST_RANGES, int(size) // RANGE_BYTES) if divisible == "true" else 0
        if count < 2:
            return Extent(int(size), (), snapshot)
        # A power of two, so that the ranges stay when a vacuum changes the size a little.
        step = 1 << (int(blocks) // count).bit_length()
        bounds = [*range(0, int(blocks), step), 2**32 - 1]
        ranges = [f"ctid >= '({low},0)' AND ctid < '({high},0)'" for low, high in pairwise(bounds)]
        return Extent(int(size), tuple(ranges), snapshot)

    def batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        return self._link.batches(sql)


@contextmanager
def opened(address: str, timeout: int, snapshot: str = "") -> Iterator[PostgreSQL]:
    session = _SESSION | {"lock_timeout": f"{min(timeout, _MOST_SECONDS_LOCKED)}s"}
    pairs = ", ".join(f"({literal(name)}, {literal(value)})" for name, value in session.items())
    with closing(Link(address, timeout)) as link:
        link.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        if snapshot:
            link.run(f"SET TRANSACTION SNAPSHOT {literal(snapshot)}")
        # For this transaction only, which suits a pooler, and only what this version knows.
        link.run(
            f"SELECT set_config(name, value, true) FROM (VALUES {pairs}) AS wanted(name, value) "
            "WHERE current_setting(name, true) IS NOT NULL"
        )
        # SQL_ASCII holds any bytes, and the server would end the read at the first bad one.
        link.run(
            "SELECT set_config('client_encoding', 'UTF8', true) "
            "WHERE current_setting('server_encoding') <> 'SQL_ASCII'"
        )
        yield PostgreSQL(link)


READER = Reader("PostgreSQL", connect=opened)
