"""Tables stored in slices, so that Beam can group references instead of rows."""

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.work.tables import ONE_THREAD, Integers, grouped, write_options


@dataclass(frozen=True)
class Slice:
    """An Arrow stream of one batch, from the byte `start` of a file of such streams."""

    path: str
    start: int


Routed = list[tuple[int, Slice]]


def write_slices(path: str, table: pa.Table, groups: Integers) -> Routed:
    """Store the rows of each group, in their order, as one slice; give (group, slice) pairs."""
    routed, options = [], write_options(path)
    with storage.create(path) as file:
        start = 0
        for group, rows in grouped(table, groups):
            sink = pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
                writer.write_table(rows)
            routed.append((group, Slice(path, start)))
            start += file.write(sink.getvalue())
    return routed


def read_slices(slices: Iterable[Slice]) -> pa.Table:
    listed = list(slices)
    return pa.concat_tables(storage.each(_read_slice, listed, listed[0].path))


def _read_slice(wanted: Slice) -> pa.Table:
    with storage.open_file(wanted.path) as file:
        file.seek(wanted.start)
        return pa.ipc.open_stream(file, options=ONE_THREAD).read_all()
