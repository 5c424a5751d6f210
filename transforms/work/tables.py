"""Work files that are read by column or by row."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.base import storage

Integers = npt.NDArray[np.int64]

ONE_THREAD = pa.ipc.IpcReadOptions(use_threads=False)


def grouped(table: pa.Table, groups: Integers) -> list[tuple[int, pa.Table]]:
    table = table.combine_chunks()
    if (np.diff(groups) < 0).any():
        # NumPy sorts 16-bit numbers in linear time.
        order = np.argsort(
            groups.astype(np.uint16) if groups.max() < 2**16 else groups, kind="stable"
        )
        table, groups = table.take(order), groups[order]
    bounds = [*np.flatnonzero(np.diff(groups, prepend=-1)).tolist(), len(groups)]
    return [(int(groups[start]), table[start:end]) for start, end in pairwise(bounds)]


def write_options(path: str) -> pa.ipc.IpcWriteOptions:
    return pa.ipc.IpcWriteOptions(compression=codec_for(path), use_threads=False)


def codec_for(path: str) -> str | None:
    """Even LZ4 takes several times as long as writing to a disk's cache does."""
    return "lz4" if storage.is_remote(path) else None


def write_table(path: str, table: pa.Table, groups: Integers | None = None) -> None:
    """As an Arrow file, with the rows of each group, in their order, as one batch."""
    batches = [
        rows
        for _, rows in grouped(table, np.zeros(len(table), np.int64) if groups is None else groups)
    ]
    starts = np.cumsum([0, *map(len, batches)])[:-1].tolist()
    schema = table.schema.with_metadata({"starts": json.dumps(starts)})
    with (
        storage.create(path) as file,
        pa.ipc.new_file(file, schema, options=write_options(path)) as writer,
    ):
        for batch in batches:
            writer.write_table(batch)


@contextmanager
def _reader(path: str, columns: Sequence[str] | None) -> Iterator[pa.RecordBatchFileReader]:
    if not storage.is_remote(path):
        # Of a mapped file, only what is used is read.
        with storage.map_file(path) as file:
            yield pa.ipc.open_file(file, options=ONE_THREAD)
        return
    with storage.open_file(path) as file:
        names = pa.ipc.open_file(file).schema.names if columns else []
        fields = [names.index(column) for column in columns or ()]
        options = pa.ipc.IpcReadOptions(included_fields=fields, use_threads=False)
        yield pa.ipc.open_file(file, options=options)


def read_table(path: str, columns: Sequence[str] | None = None) -> pa.Table:
    with _reader(path, columns) as reader:
        table = reader.read_all().replace_schema_metadata()
    return table.select(columns) if columns else table


def read_rows(path: str, rows: Integers, columns: Sequence[str]) -> Iterator[pa.Table]:
    """The rows at these positions in the file, reading only the batches that hold some."""
    with _reader(path, columns) as reader:
        starts = np.array(json.loads(reader.schema.metadata[b"starts"]), np.int64)
        holders = np.searchsorted(starts, rows, side="right") - 1
        for index in np.unique(holders).tolist():
            batch = reader.get_batch(index).select(columns)
            yield pa.Table.from_batches(
                [batch.take(rows[holders == index] - starts[index])]
            ).replace_schema_metadata()
