"""Applying filters to a table."""

import re
from collections.abc import Sequence

import duckdb
import pyarrow as pa

from newsmill.transforms.base.conditions import enclosed, literal, quoted, selected
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings import Settings
from newsmill.transforms.stages.filtering.filters import Filter

# The drops of a stage, before they join the corpus's table.
DROPS = DROPPED.without_run()

_VERDICT = ("reason", "detail", "evidence")
_QUOTED_CHARACTERS = 300


def filtered(rows: pa.Table, filters: Sequence[Filter], settings: Settings) -> pa.Table:
    """The rows with `reason`, `detail` and `evidence`, which are null for those that stay."""
    try:
        columns = _judged(rows, filters, settings)
    except duckdb.Error:
        # All filters are one query, so only trying each alone shows which is at fault.
        for each in filters:
            try:
                _judged(rows, [each], settings)
            except duckdb.Error as error:
                raise InputError(f"The filter {each.name} failed. {error}") from None
        raise
    for name, column in zip(_VERDICT, columns, strict=True):
        rows = rows.append_column(name, column)
    return rows


def _judged(rows: pa.Table, filters: Sequence[Filter], settings: Settings) -> list[pa.ChunkedArray]:
    values = {f"{name}_{key}": value for name, section in settings for key, value in section}
    # Planning the details takes longer than testing the rows, and most batches drop none.
    (drops,) = selected(rows, [_first_that_holds(filters, ["1"] * len(filters))], values)
    if drops.null_count == len(rows):
        return [drops] * len(_VERDICT)
    verdicts = (
        [literal(each.reason) for each in filters],
        [each.detail or literal(each.name) for each in filters],
        [_evidence(each, rows.schema) for each in filters],
    )
    return selected(rows, [_first_that_holds(filters, each) for each in verdicts], values)


def _evidence(applied: Filter, schema: pa.Schema) -> str:
    """SQL for the numbers that a filter went by, and how the text opens."""
    if applied.reason != Reason.FILTERED:
        return "NULL"
    words = set(re.findall(r"\w+", applied.condition.lower()))
    shown = [
        f"{literal(f'{column.name} = ')}, {quoted(column.name)}, '; '"
        for column in schema
        if column.name in words and pa.types.is_primitive(column.type)
    ]
    return f"concat({', '.join([*shown, f'left(text, {_QUOTED_CHARACTERS})'])})"


def _first_that_holds(filters: Sequence[Filter], values: list[str]) -> str:
    pairs = zip(filters, values, strict=True)
    cases = " ".join(f"WHEN {enclosed(each.condition)} THEN ({value})" for each, value in pairs)
    return f"(CASE WHEN false THEN NULL {cases} END)::VARCHAR"
