"""Work tables: what one stage hands to the next."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.base.batches import conformed

Integers = npt.NDArray[np.int64]

ONE_THREAD = pa.ipc.IpcReadOptions(use_threads=False)


@dataclass(frozen=True)
class WorkTable:
    """A table in the work folder, as one Arrow file for each unit that wrote to it."""

    folder: str
    schema: pa.Schema

    def write(self, unit: int, rows: pa.Table, batches: Integers | None = None) -> None:
        """Store a unit's rows. `batches` numbers them by the batch that they go into."""
        path, rows = self.file(unit), conformed(rows, self.schema)
        batches = np.zeros(len(rows), np.int64) if batches is None else batches
        tables = [table for _, table in grouped(rows, batches)]
        schema = self.schema.with_metadata({"sizes": json.dumps(list(map(len, tables)))})
        with (
            storage.create(path) as file,
            pa.ipc.new_file(file, schema, options=write_options(path)) as writer,
        ):
            for table in tables:
                writer.write_table(table)

    def read(self, unit: int, columns: Sequence[str] | None = None) -> pa.Table:
        with self._open(unit, columns) as reader:
            table = reader.read_all().replace_schema_metadata()
        return table.select(columns) if columns else table

    def read_all(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """The rows of every unit."""
        units = map(int, storage.names_in(self.folder))
        return storage.each(partial(self.read, columns=columns), units, self.folder)

    def read_rows(self, unit: int, rows: Integers, columns: Sequence[str]) -> Iterator[pa.Table]:
        """The rows at these sorted positions, in a table for each batch that holds some."""
        with self._open(unit, columns) as reader:
            for index, within in by_batch(json.loads(reader.schema.metadata[b"sizes"]), rows):
                batch = reader.get_batch(index).select(columns)
                if not np.array_equal(within, np.arange(len(batch))):
                    batch = batch.take(within)
                yield pa.Table.from_batches([batch]).replace_schema_metadata()

    def file(self, unit: int) -> str:
        return f"{self.folder}/{unit:08}"

    @contextmanager
    def _open(self, unit: int, columns: Sequence[str] | None) -> Iterator[pa.RecordBatchFileReader]:
        if not storage.is_remote(path := self.file(unit)):
            # Of a mapped file, only what is used is read.
            with storage.map_file(path) as file:
                yield pa.ipc.open_file(file, options=ONE_THREAD)
            return
        fields = [self.schema.names.index(column) for column in columns or ()]
        options = pa.ipc.IpcReadOptions(included_fields=fields, use_threads=False)
        with storage.open_file(path) as file:
            yield pa.ipc.open_file(file, options=options)


def by_batch(sizes: Sequence[int], rows: Integers) -> Iterator[tuple[int, Integers]]:
    """For sorted rows of a file, each batch that holds some, and their positions in it.

    >>> [(index, within.tolist()) for index, within in by_batch([2, 2, 2], np.array([1, 4, 5]))]
    [(0, [1]), (2, [0, 1])]
    """
    starts = np.cumsum([0, *sizes])
    for index, within in enumerate(np.split(rows, rows.searchsorted(starts[1:-1]))):
        if len(within):
            yield index, within - starts[index]


def grouped(table: pa.Table, groups: Integers) -> list[tuple[int, pa.Table]]:
    """Each group's number and its rows, in their order."""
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
    """The compression of a work file. On a disk even LZ4 would cost more than writing does."""
    return "lz4" if storage.is_remote(path) else None
