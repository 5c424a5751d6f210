"""Parquet and Arrow files, streamed, so that even one huge row group is shared among the cores."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.columns import readable_columns
from newsmill.transforms.stages.reading.readers import tables
from newsmill.transforms.stages.reading.readers.reader import Reader
from newsmill.transforms.stages.reading.readers.streams import seekable
from newsmill.transforms.stages.reading.rows import CHUNK_BYTES, Chunk

_ROWS_A_READ, _BYTES_A_READ = 128, 64 << 20
_DELTAS = "DELTA_BYTE_ARRAY"
_STREAMED = {"buffer_size": CHUNK_BYTES, "pre_buffer": False, "page_checksum_verification": True}


def cut_parquet(path: str, settings: SourceSettings) -> Iterator[Chunk]:
    with seekable(path) as file:
        parquet = pq.ParquetFile(file, **_STREAMED)
        columns = _columns(path, parquet.schema_arrow, settings)
        batches = (
            batch
            for group in range(parquet.num_row_groups)
            for batch in parquet.iter_batches(
                _rows_a_read(file, parquet, group, columns), [group], columns, use_threads=False
            )
        )
        yield from _cut(batches, parquet.schema_arrow)


def _rows_a_read(file: Any, parquet: pq.ParquetFile, group: int, columns: list[str]) -> int:
    """How many rows of a row group fit in memory, even if all have its longest stored values."""
    about = parquet.metadata.row_group(group)
    leaves = [
        leaf
        for leaf in map(about.column, range(about.num_columns))
        if leaf.physical_type == "BYTE_ARRAY"
        and any(f"{leaf.path_in_schema}.".startswith(f"{name}.") for name in columns)
    ]
    row_bytes = sum(leaf.total_uncompressed_size for leaf in leaves) // max(1, about.num_rows)
    # Each value may repeat all of the one before. To read fewer rows for that would be too slow.
    deltas = sum(leaf.total_uncompressed_size for leaf in leaves if _DELTAS in leaf.encodings)
    row_bytes += min(deltas, _BYTES_A_READ // 4)
    # A dictionary holds a value once, however many rows have it. Any one row brings all of it.
    shared = [
        leaf.path_in_schema
        for leaf in leaves
        if leaf.has_dictionary_page and leaf.total_uncompressed_size > _BYTES_A_READ // _ROWS_A_READ
    ]
    if shared:
        coded = pq.ParquetFile(file, metadata=parquet.metadata, read_dictionary=shared, **_STREAMED)
        for first in islice(coded.iter_batches(1, [group], shared, use_threads=False), 1):
            row_bytes += sum(map(_longest_entry, first.columns))
    return max(1, min(_ROWS_A_READ, _BYTES_A_READ // max(1, row_bytes)))


def _longest_entry(column: pa.Array) -> int:
    if pa.types.is_dictionary(column.type):
        return int(pc.max(pc.binary_length(column.dictionary)).as_py() or 0)
    return int(column.get_total_buffer_size())


def cut_arrow(path: str, settings: SourceSettings) -> Iterator[Chunk]:
    """Cut Arrow into chunks: the file format (also Feather's) or Hugging Face's stream format."""
    with seekable(path) as file:
        is_stream = file.read(6) != b"ARROW1"
        file.seek(0)
        reader = pa.ipc.open_stream(file) if is_stream else pa.ipc.open_file(file)
        batches = reader if is_stream else map(reader.get_batch, range(reader.num_record_batches))
        columns = _columns(path, reader.schema, settings)
        yield from _cut((batch.select(columns) for batch in batches), reader.schema)


def _columns(path: str, schema: pa.Schema, settings: SourceSettings) -> list[str]:
    nested = {column.name: tables.nesting(column.type) or "" for column in schema}
    return readable_columns(path, schema.names, settings.columns, nested)


def _cut(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[Chunk]:
    as_json = [column.name for column in schema if tables.nesting(column.type)]
    return tables.cut(batches, schema.names, as_json)


PARQUET = Reader(
    "Parquet",
    endings=(".parquet", ".pq"),
    recognizes=lambda head: head.data.startswith(b"PAR1"),
    cut=cut_parquet,
)
ARROW = Reader(
    "Arrow",
    endings=(".arrow", ".arrows", ".feather", ".ipc"),
    recognizes=lambda head: head.data.startswith((b"ARROW1", b"\xff\xff\xff\xff")),
    cut=cut_arrow,
)
