"""Applying filters to a table."""

from collections.abc import Sequence
from functools import cache
from threading import Lock

import duckdb
import pyarrow as pa

from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.settings import Settings
from newsmill.transforms.stages.filtering.filters import Filter

# The drops of a stage, before they join the corpus's table.
DROPS = pa.schema([column for column in DROPPED.schema if column.name != "run"])

_CONNECTION_IN_USE = Lock()


def filtered(rows: pa.Table, filters: Sequence[Filter], settings: Settings) -> pa.Table:
    """The rows with two more columns, `reason` and `detail`, which are null for those that stay."""
    try:
        reason, detail = _judged(rows, filters, settings)
    except duckdb.Error:
        # All filters are one query, so only trying each alone shows which is at fault.
        for each in filters:
            try:
                _judged(rows, [each], settings)
            except duckdb.Error as error:
                raise NewsmillError(f"The filter {each.name} failed. {error}") from None
        raise
    return rows.append_column("reason", reason).append_column("detail", detail)


def _judged(rows: pa.Table, filters: Sequence[Filter], settings: Settings) -> list[pa.ChunkedArray]:
    # Planning the details takes longer than testing the rows, and most batches drop none.
    (drops,) = _selected(rows, [_first_that_holds(filters, ["1"] * len(filters))], settings)
    if drops.null_count == len(rows):
        return [drops, drops]
    reasons = _first_that_holds(filters, [f"'{each.reason}'" for each in filters])
    details = _first_that_holds(filters, [each.detail or f"'{each.name}'" for each in filters])
    return _selected(rows, [reasons, details], settings)


def _selected(rows: pa.Table, expressions: list[str], settings: Settings) -> list[pa.ChunkedArray]:
    with _CONNECTION_IN_USE:
        db = _connection()
        (query,) = db.extract_statements(f"SELECT {', '.join(expressions)} FROM articles")
        values = {
            f"{name}_{key}": value
            for name, section in settings
            for key, value in section
            if f"{name}_{key}" in query.named_parameters
        }
        db.register("articles", rows)
        selected: pa.Table = db.sql(query.query, params=values).to_arrow_table()
        db.unregister("articles")
    return list(selected.columns)


def _first_that_holds(filters: Sequence[Filter], values: list[str]) -> str:
    pairs = zip(filters, values, strict=True)
    cases = " ".join(f"WHEN ({each.condition}) THEN ({value})" for each, value in pairs)
    return f"(CASE WHEN false THEN NULL {cases} END)::VARCHAR"


@cache
def _connection() -> duckdb.DuckDBPyConnection:
    """One for the process, since connecting takes longer than filtering a batch."""
    db = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
    return db.execute("SET enable_progress_bar = false")
