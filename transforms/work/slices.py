"""Slices: the rows of a file that are for one unit. Beam groups these, and never rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.work.tables import ONE_THREAD, Integers, grouped, write_options


@dataclass(frozen=True)
class Slice:
    """An Arrow stream, from the byte `start` of a file of such streams."""

    path: str
    start: int


# Each slice after the number of the unit that it is for.
SliceUnits = list[tuple[int, Slice]]


def write_slices(path: str, table: pa.Table, units: Integers) -> SliceUnits:
    """Store the rows for each unit, in their order, as one slice."""
    return write_groups(path, grouped(table, units))


def write_groups(path: str, groups: Iterable[tuple[int, pa.Table]]) -> SliceUnits:
    """Store each unit's rows as one slice."""
    written, options = [], write_options(path)
    with storage.create(path) as file:
        start = 0
        for unit, rows in groups:
            sink = pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, rows.schema, options=options) as writer:
                writer.write_table(rows)
            written.append((unit, Slice(path, start)))
            start += file.write(sink.getvalue())
    return written


def by_unit(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, pa.Table]]:
    """Each unit's rows, from batches that are ordered by their column `unit`."""
    pieces = (
        piece
        for batch in batches
        for piece in grouped(pa.table(batch).drop_columns("unit"), batch["unit"].to_numpy())
    )
    for unit, some in groupby(pieces, itemgetter(0)):
        yield unit, pa.concat_tables(rows for _, rows in some).combine_chunks()


def read_slices(slices: Iterable[Slice]) -> pa.Table:
    listed = list(slices)
    return pa.concat_tables(storage.each(_read_slice, listed, listed[0].path))


def _read_slice(wanted: Slice) -> pa.Table:
    with storage.open_file(wanted.path) as file:
        file.seek(wanted.start)
        return pa.ipc.open_stream(file, options=ONE_THREAD).read_all()
