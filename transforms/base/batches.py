"""Cutting streams of work into portions of even size."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import pyarrow as pa

T = TypeVar("T")


def pack(items: Iterable[T], size: Callable[[T], int], target: int) -> Iterator[list[T]]:
    """Group consecutive items into lists, each of which ends as soon as it reaches `target`.

    >>> list(pack(["ab", "c", "def", "g"], len, 3))
    [['ab', 'c'], ['def'], ['g']]
    """
    portion: list[T] = []
    filled = 0
    for item in items:
        portion.append(item)
        filled += size(item)
        if filled >= target:
            yield portion
            portion, filled = [], 0
    if portion:
        yield portion


def rebatch(tables: Iterable[pa.Table], target_bytes: int) -> Iterator[pa.Table]:
    """The same rows, with small tables joined."""
    for portion in pack(tables, lambda table: table.nbytes, target_bytes):
        yield pa.concat_tables(portion).combine_chunks()


def table_of(rows: Sequence[tuple[Any, ...]], schema: pa.Schema) -> pa.Table:
    return pa.table(list(zip(*rows, strict=True)), schema=schema) if rows else schema.empty_table()


def unit_size(total: int, *, units: int, least: int, most: int) -> int:
    """The size of a unit of work that divides `total` into `units` units, within bounds.

    It does not depend on the number of workers, so neither do the files that a run writes.
    """
    return max(least, min(most, total // units))


def conformed(table: pa.Table | pa.RecordBatch, schema: pa.Schema) -> pa.Table:
    """The columns of `schema`, with its types. One that the table lacks is null."""
    for column in schema:
        if column.name not in table.schema.names:
            table = table.append_column(column.name, pa.nulls(len(table), column.type))
    return table.select(schema.names).cast(schema)
