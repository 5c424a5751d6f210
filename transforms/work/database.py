"""The whole run's articles without their text, in a DuckDB file that may exceed memory."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import duckdb
import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.slices import Routed, write_slices
from newsmill.transforms.work.tables import read_table

Ledger = duckdb.DuckDBPyConnection

# Compressing what lives for minutes costs more than all the queries.
_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "memory_limit": "512MB",
    "force_compression": "uncompressed",
}
# Each needs memory of its own.
_MOST_THREADS = 4


@contextmanager
def open_ledger(work: WorkFolder, threads: int, *, anew: bool = False) -> Iterator[Ledger]:
    """It holds nothing that cannot be loaded again, so each attempt at a run starts it `anew`."""
    if anew:
        storage.remove(work.ledger)
        storage.make_folder(work.ledger)
    try:
        with duckdb.connect(
            f"{work.ledger}/ledger.duckdb",
            config=_CONFIG | {"threads": min(threads, _MOST_THREADS)},
        ) as ledger:
            ledger.execute("SET enable_progress_bar = false")
            yield ledger
    except duckdb.Error as error:
        if isinstance(error, duckdb.InterruptException) or "KeyboardInterrupt" in str(error):
            raise KeyboardInterrupt from None
        # DuckDB passes on an error of ours only as text, with a traceback after it.
        raise NewsmillError(str(error).partition("Traceback")[0].strip()) from error
    except RuntimeError as error:
        if "interrupted" in str(error):
            raise KeyboardInterrupt from None
        raise


def load(ledger: Ledger, name: str, paths: Sequence[str], schema: pa.Schema) -> None:
    """Make a table of the columns of `schema` in these work files."""
    tables = storage.each(partial(read_table, columns=schema.names), paths, "".join(paths[:1]))
    load_tables(ledger, name, tables, schema)


def load_tables(ledger: Ledger, name: str, tables: Iterable[pa.Table], schema: pa.Schema) -> None:
    batches = (batch for table in tables for batch in table.to_batches())
    ledger.execute(f"DROP TABLE IF EXISTS {name}")
    ledger.from_arrow(pa.RecordBatchReader.from_batches(schema, batches)).create(name)


def write_units(ledger: Ledger, query: str, path: str) -> Routed:
    """Store the rows of a query as work units, by its `unit` column."""
    chosen = ledger.sql(f"SELECT * REPLACE (unit::BIGINT AS unit) FROM ({query})").to_arrow_table()
    return write_slices(path, chosen.drop_columns("unit"), chosen["unit"].to_numpy())
