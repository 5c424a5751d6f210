"""Tables stored in numbered slices, so that Beam can group references instead of rows."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms import storage

Integers = npt.NDArray[np.int64]


@dataclass(frozen=True)
class Slice:
    """One record batch of an Arrow file."""

    path: str
    index: int


Routed = list[tuple[int, Slice]]


def write_slices(path: str, table: pa.Table, groups: Integers) -> Routed:
    """Store the rows of each group, in their order, as one slice; give (group, slice) pairs."""
    # NumPy sorts 16-bit numbers in linear time.
    is_small = groups.max(initial=0) < 2**16
    order = np.argsort(groups.astype(np.uint16) if is_small else groups, kind="stable")
    ordered = groups[order]
    starts = np.flatnonzero(np.diff(ordered, prepend=-1))
    numbers = ordered[starts]
    bounds = [*starts.tolist(), len(order)]
    schema = table.schema.with_metadata({"starts": json.dumps(starts.tolist())})
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    table = table.combine_chunks()
    with storage.create(path) as file, pa.ipc.new_file(file, schema, options=options) as writer:
        for start, end in pairwise(bounds):
            writer.write_table(table.take(order[start:end]))
    return [(number, Slice(path, index)) for index, number in enumerate(numbers.tolist())]


def write_table(path: str, table: pa.Table) -> None:
    write_slices(path, table, np.zeros(table.num_rows, np.int64))


@contextmanager
def _reader(path: str, columns: Sequence[str] | None) -> Iterator[pa.RecordBatchFileReader]:
    with storage.open_file(path) as file:
        names = pa.ipc.open_file(file).schema.names if columns else []
        fields = [names.index(column) for column in columns or ()]
        options = pa.ipc.IpcReadOptions(included_fields=fields, use_threads=False)
        yield pa.ipc.open_file(file, options=options)


def read_table(path: str, columns: Sequence[str] | None = None) -> pa.Table:
    with _reader(path, columns) as reader:
        table = reader.read_all().replace_schema_metadata()
    # Arrow gives the columns in the file's order.
    return table.select(columns) if columns else table


def read_slices(slices: Iterable[Slice]) -> pa.Table:
    listed = list(slices)
    return pa.Table.from_batches(list(storage.each(_read_slice, listed, listed[0].path)))


def _read_slice(wanted: Slice) -> pa.RecordBatch:
    with _reader(wanted.path, None) as reader:
        return reader.get_batch(wanted.index).replace_schema_metadata()


def read_rows(path: str, rows: Integers, columns: Sequence[str]) -> Iterator[pa.Table]:
    """The rows at these positions in the file, reading only the slices that hold some."""
    with _reader(path, columns) as reader:
        starts = np.array(json.loads(reader.schema.metadata[b"starts"]), np.int64)
        holders = np.searchsorted(starts, rows, side="right") - 1
        for index in np.unique(holders).tolist():
            batch = reader.get_batch(index).take(rows[holders == index] - starts[index])
            yield pa.Table.from_batches([batch]).replace_schema_metadata()
