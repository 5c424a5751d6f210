"""Parquet and Arrow files, streamed, so that even one huge row group is shared among the cores."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.columns import readable_columns
from newsmill.transforms.stages.reading.readers import tables
from newsmill.transforms.stages.reading.readers.reader import Reader
from newsmill.transforms.stages.reading.readers.streams import seekable
from newsmill.transforms.stages.reading.rows import CHUNK_BYTES, Chunk

_ROWS_A_READ = 128


def cut_parquet(path: str, settings: SourceSettings) -> Iterator[Chunk]:
    with seekable(path) as file:
        parquet = pq.ParquetFile(file, buffer_size=CHUNK_BYTES, pre_buffer=False)
        columns = _columns(path, parquet.schema_arrow, settings)
        batches = parquet.iter_batches(_ROWS_A_READ, columns=columns, use_threads=False)
        yield from tables.cut(batches, parquet.schema_arrow.names)


def cut_arrow(path: str, settings: SourceSettings) -> Iterator[Chunk]:
    """Cut Arrow into chunks: the file format (also Feather's) or Hugging Face's stream format."""
    with seekable(path) as file:
        is_stream = file.read(6) != b"ARROW1"
        file.seek(0)
        reader = pa.ipc.open_stream(file) if is_stream else pa.ipc.open_file(file)
        batches = reader if is_stream else map(reader.get_batch, range(reader.num_record_batches))
        columns = _columns(path, reader.schema, settings)
        yield from tables.cut((batch.select(columns) for batch in batches), reader.schema.names)


def _columns(path: str, schema: pa.Schema, settings: SourceSettings) -> list[str]:
    nested = {column.name: str(column.type) for column in schema if pa.types.is_nested(column.type)}
    return readable_columns(path, schema.names, settings.columns, nested)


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
