"""SQL in the driver, on articles without their text. It spills to disk what exceeds memory."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import duckdb
import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work.tables import WorkTable

Sql = duckdb.DuckDBPyConnection

_CONFIG: dict[str, Any] = {"autoinstall_known_extensions": False, "memory_limit": "512MB"}
# Each needs memory of its own.
_MOST_THREADS = 4


@contextmanager
def open_sql(spill: str, threads: int) -> Iterator[Sql]:
    """An empty DuckDB database, which ends with the context."""
    storage.make_folder(spill)
    config: dict[str, Any] = _CONFIG | {
        "threads": min(threads, _MOST_THREADS),
        "temp_directory": f"{spill}/{uuid.uuid4().hex}",
    }
    try:
        with duckdb.connect(config=config) as db:
            db.execute("SET enable_progress_bar = false")
            yield db
    except duckdb.Error as error:
        if isinstance(error, duckdb.InterruptException) or "KeyboardInterrupt" in str(error):
            raise KeyboardInterrupt from None
        # DuckDB passes on an error of ours only as text, with a traceback after it.
        raise NewsmillError(str(error).partition("Traceback")[0].strip()) from error
    except RuntimeError as error:
        if "interrupted" in str(error):
            raise KeyboardInterrupt from None
        raise


def load(db: Sql, name: str, *tables: WorkTable, columns: list[str] | None = None) -> None:
    """Copy work tables of one schema into the SQL table `name`."""
    schema = tables[0].schema
    rows = chain.from_iterable(table.read_all(columns) for table in tables)
    load_rows(db, name, rows, pa.schema(map(schema.field, columns or schema.names)))


def load_rows(db: Sql, name: str, tables: Iterable[pa.Table], schema: pa.Schema) -> None:
    db.execute(f"DROP TABLE IF EXISTS {name}")
    db.from_arrow(_reader(tables, schema)).create(name)


def stream_rows(db: Sql, name: str, tables: Iterable[pa.Table], schema: pa.Schema) -> None:
    """Like `load_rows`, but nothing is copied, and only one query can read the rows."""
    db.register(name, _reader(tables, schema))


def _reader(tables: Iterable[pa.Table], schema: pa.Schema) -> pa.RecordBatchReader:
    batches = (batch for table in tables for batch in table.to_batches())
    return pa.RecordBatchReader.from_batches(schema, batches)
