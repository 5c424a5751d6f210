"""Chunks of typed columns, as Parquet, Arrow, CSV and databases all give them."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.batches import rebatch
from newsmill.transforms.base.columns.texts import TEXT, are_filled, columns_of
from newsmill.transforms.stages.reading.columns import Layout, Mapper
from newsmill.transforms.stages.reading.readers.lines import raw_hash
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.stages.reading.rows import CHUNK_BYTES, Chunk, Row, tidy

# Columns of our own, under names that no source's column is read by.
NUMBER, FAULT, RAW_HASH = "#", "!", "="


def cut(batches: Iterable[Any], names: Sequence[str], row_noun: str = "row") -> Iterator[Chunk]:
    """Cut batches into chunks. They have the columns to read; `names` are all of the source's."""
    tables = (
        pa.table([_as_bytes(column) for column in batch.columns], batch.schema.names)
        for batch in batches
    )
    row = 1
    for table in rebatch(_in_slices(tables), CHUNK_BYTES):
        yield Chunk("table", row_noun, row, serialized(table, names))
        row += table.num_rows


def serialized(table: pa.Table, names: Sequence[str]) -> bytes:
    table = table.replace_schema_metadata({"names": json.dumps(list(names))})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue().to_pybytes())


def _in_slices(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Slice tables to about half a chunk each, since an Arrow file may be one huge batch."""
    for table in tables:
        rows = max(1, table.num_rows * CHUNK_BYTES // max(1, 2 * table.nbytes))
        for start in range(0, table.num_rows, rows):
            yield table.slice(start, rows)


def _as_bytes(column: pa.Array) -> pa.Array:
    """A column's values as the bytes of their text, so that bad UTF-8 costs a row, not the file."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if isinstance(column.type, pa.UuidType):
        column = pa.array([value and str(value) for value in column.to_pylist()], pa.string())
    elif pa.types.is_fixed_size_binary(column.type):
        column = pa.array([value and value.hex() for value in column.to_pylist()], pa.string())
    elif pa.types.is_floating(column.type):
        column = pa.array(map(_number_text, column.to_pylist()), pa.string())
    elif pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us"), safe=False)
    if column.type not in (pa.binary(), pa.large_binary(), pa.binary_view()):
        column = column.cast(pa.large_string())
    return column.cast(pa.large_binary())


def _number_text(number: float | None) -> str | None:
    """A float as text. pandas makes floats of a column with gaps: NaN is a gap, and 7.0 was 7."""
    if number is None or math.isnan(number):
        return None
    return str(int(number)) if number.is_integer() else repr(number)


def parse_sound(data: bytes, first_row: int, mapper: Mapper) -> RowTable | None:
    """Parse a chunk column by column. None if a row has a fault, or a value is not UTF-8."""
    table, layout = _opened(data, mapper)
    columns = columns_of(table)
    if FAULT in columns and are_filled(columns[FAULT]).any():
        return None
    read = {name for names in layout.columns.values() for name in names} & columns.keys()
    try:
        texts = {name: columns[name].cast(TEXT) for name in read}
    except pa.ArrowInvalid:
        return None
    numbers = columns.get(NUMBER, first_row + np.arange(table.num_rows))
    return RowTable.of_columns(numbers, texts, layout)


def _opened(data: bytes, mapper: Mapper) -> tuple[pa.Table, Layout]:
    table = pa.ipc.open_stream(data).read_all()
    return table, mapper(tuple(json.loads(table.schema.metadata[b"names"])))


def parse(data: bytes, first_row: int, mapper: Mapper) -> Iterator[Row]:
    table, layout = _opened(data, mapper)
    values = table.to_pydict()
    # A column that was chosen but is not here could not be read as text.
    wanted = [
        (field, name, values[name])
        for field, names in layout.columns.items()
        for name in names
        if name in values
    ]
    numbers = values.get(NUMBER, range(first_row, first_row + table.num_rows))
    faults = values.get(FAULT)
    for index, number in enumerate(numbers):
        if faults and faults[index]:
            yield Row(number, {}, layout, faults[index], values[RAW_HASH][index])
            continue
        fields: dict[str, str] = {}
        fault, hashes = None, ""
        for field, name, column in wanted:
            if (value := column[index]) and field not in fields:
                try:
                    if text := tidy(value.decode()):
                        fields[field] = text
                except UnicodeDecodeError:
                    if field == "id":
                        fields[field] = value.hex()
                    else:
                        fault, hashes = f"{name} is not UTF-8", hashes + raw_hash(value)
        yield Row(number, fields, layout, fault, hashes)
