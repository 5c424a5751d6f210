"""Parquet, streamed, so that even one huge row group is shared among the cores."""

import json
import math
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from newsmill.transforms import storage
from newsmill.transforms.batches import rebatch
from newsmill.transforms.errors import InputError
from newsmill.transforms.sources.rows import CHUNK_BYTES, Chunk, Format, Row, field_name

_ROWS_A_READ = 128


def _cut(path: str) -> Iterator[Chunk]:
    with storage.open_file(path) as file:
        parquet = pq.ParquetFile(file, buffer_size=CHUNK_BYTES, pre_buffer=False)
        columns = _columns(path, parquet.schema_arrow)
        unread = json.dumps([name for name in parquet.schema_arrow.names if name not in columns])
        batches = parquet.iter_batches(_ROWS_A_READ, columns=list(columns), use_threads=False)
        tables = (
            pa.table({field: _as_bytes(batch[column]) for column, field in columns.items()})
            for batch in batches
        )
        row = 1
        for table in rebatch(tables, CHUNK_BYTES):
            table = table.replace_schema_metadata({"unread": unread})
            sink = pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, table.schema) as writer:
                writer.write_table(table)
            yield Chunk(row, sink.getvalue().to_pybytes())
            row += table.num_rows


def _columns(path: str, schema: pa.Schema) -> dict[str, str]:
    columns: dict[str, str] = {}
    for column in schema:
        if field := field_name(column.name):
            if field in columns.values():
                raise InputError(f"{path} has two columns for {field}. Keep one.")
            if pa.types.is_nested(column.type):
                raise InputError(f"{path}: the column {column.name} is {column.type}, not text.")
            columns[column.name] = field
    if not columns:
        raise InputError(
            f"{path} has no title, description or content column, only: "
            f"{', '.join(schema.names)}. Rename the one that holds the text."
        )
    return columns


def _as_bytes(column: pa.Array) -> pa.Array:
    """Text as bytes, so that one value that is not UTF-8 costs one row and not the file."""
    if isinstance(column.type, pa.UuidType):
        column = pa.array([value and str(value) for value in column.to_pylist()], pa.string())
    elif pa.types.is_fixed_size_binary(column.type):
        column = pa.array([value and value.hex() for value in column.to_pylist()], pa.string())
    elif pa.types.is_floating(column.type):
        column = pa.array(map(_number_text, column.to_pylist()), pa.string())
    elif pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us"), safe=False)
    if not pa.types.is_binary(column.type) and not pa.types.is_large_binary(column.type):
        column = column.cast(pa.large_string())
    return column.cast(pa.large_binary())


def _number_text(number: float | None) -> str | None:
    """pandas makes floats of a column with gaps: NaN is a gap, and 7.0 was 7."""
    if number is None or math.isnan(number):
        return None
    return str(int(number)) if number.is_integer() else repr(number)


def _parse(chunk: Chunk) -> Iterator[Row]:
    table = pa.ipc.open_stream(chunk.data).read_all()
    unread = frozenset(json.loads(table.schema.metadata[b"unread"]))
    for number, record in enumerate(table.to_pylist(), chunk.first_row):
        fields, fault = {}, None
        for name, value in record.items():
            try:
                if value:
                    fields[name] = value.decode()
            except UnicodeDecodeError:
                fault = f"{name} is not UTF-8"
        yield Row(number, fields, unread, fault)


PARQUET = Format("row", _cut, _parse)
