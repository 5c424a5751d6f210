"""Chunks of typed columns, as Parquet, Arrow, CSV and databases all give them."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import rebatch
from newsmill.transforms.base.columns.texts import TEXT, are_filled, columns_of
from newsmill.transforms.stages.reading.columns import Layout, Mapper
from newsmill.transforms.stages.reading.nested import HALF_CHARACTER, NotText, text_in
from newsmill.transforms.stages.reading.readers.jsonl import DECODER
from newsmill.transforms.stages.reading.readers.lines import raw_hash
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.stages.reading.rows import CHUNK_BYTES, Chunk, Row, tidy

# Columns of our own, under names that no source's column is read by.
NUMBER, FAULT, RAW_HASH = "#", "!", "="

_WITH_LENGTHS = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def cut(
    batches: Iterable[Any], names: Sequence[str], as_json: Sequence[str], row_noun: str = "row"
) -> Iterator[Chunk]:
    """Cut batches into chunks. They have the columns to read; `names` are all of the source's.

    The columns `as_json` hold JSON, or nested values that become JSON here.
    """
    tables = (
        pa.table([_as_bytes(column) for column in some.columns], some.schema.names)
        for batch in batches
        for some in _in_slices(batch)
    )
    row = 1
    for table in rebatch(tables, CHUNK_BYTES):
        yield Chunk("table", row_noun, row, serialized(table, names, as_json))
        row += table.num_rows


def nesting(kind: pa.DataType) -> Literal["list", "record", "json"] | None:
    """How a column of this type holds nested values, if it does."""
    if pa.types.is_struct(kind) or pa.types.is_map(kind):
        return "record"
    if pa.types.is_nested(kind):
        return "list"
    return "json" if isinstance(kind, pa.JsonType) else None


def serialized(table: pa.Table, names: Sequence[str], as_json: Sequence[str] = ()) -> bytes:
    about = {"names": json.dumps(list(names)), "as_json": json.dumps(list(as_json))}
    table = table.replace_schema_metadata(about)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue().to_pybytes())


def _in_slices(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    """Slice a batch to about half a chunk each, since an Arrow file may be one huge batch."""
    sizes = sum(map(_value_sizes, batch.columns))
    portions = np.cumsum(sizes) // (CHUNK_BYTES // 2)
    starts = [0, *(np.flatnonzero(np.diff(portions)) + 1).tolist(), batch.num_rows]
    return (batch[start:end] for start, end in pairwise(starts) if start < end)


def _value_sizes(column: pa.Array) -> npt.NDArray[np.int64]:
    """About how many bytes each value takes, once a dictionary is spelled out."""
    if pa.types.is_dictionary(column.type) and len(column.dictionary):
        return np.array(_value_sizes(column.dictionary)[column.indices.fill_null(0).to_numpy()])
    if column.type in _WITH_LENGTHS:
        return np.array(pc.binary_length(column).fill_null(0), np.int64)
    return np.full(len(column), column.nbytes // max(1, len(column)))


def _as_bytes(column: pa.Array) -> pa.Array:
    """A column's values as the bytes of their text, so that bad UTF-8 costs a row, not the file."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if isinstance(column.type, pa.JsonType):
        column = column.storage
    elif pa.types.is_nested(column.type):
        values = column.to_pylist(maps_as_pydicts="lossy")
        column = pa.array(
            [json.dumps(value, skipkeys=True, default=_spelled) for value in values], TEXT
        )
    elif isinstance(column.type, pa.UuidType):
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


def _spelled(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _number_text(number: float | None) -> str | None:
    """A float as text. pandas makes floats of a column with gaps: NaN is a gap, and 7.0 was 7."""
    if number is None or math.isnan(number):
        return None
    return str(int(number)) if number.is_integer() else repr(number)


def parse_sound(data: bytes, first_row: int, mapper: Mapper) -> RowTable | None:
    """Parse a chunk column by column. None if a row has a fault, or a value is not plain UTF-8."""
    table, layout, as_json = _opened(data, mapper)
    columns = columns_of(table)
    if FAULT in columns and are_filled(columns[FAULT]).any():
        return None
    read = {name for names in layout.columns.values() for name in names} & columns.keys()
    if layout.paths or read & as_json:
        return None
    try:
        texts = {name: columns[name].cast(TEXT) for name in read}
    except pa.ArrowInvalid:
        return None
    numbers = columns.get(NUMBER, first_row + np.arange(table.num_rows))
    return RowTable.of_columns(numbers, texts, layout)


def _opened(data: bytes, mapper: Mapper) -> tuple[pa.Table, Layout, set[str]]:
    table = pa.ipc.open_stream(data).read_all()
    names, as_json = (json.loads(table.schema.metadata[key]) for key in (b"names", b"as_json"))
    return table, mapper(tuple(names)), set(as_json)


def parse(data: bytes, first_row: int, mapper: Mapper) -> Iterator[Row]:
    table, layout, as_json = _opened(data, mapper)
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
        fields, undecoded = dict[str, str](), dict[str, str]()
        fault, hashes = None, ""
        for field, name, column in wanted:
            if (value := column[index]) and field not in fields:
                try:
                    text = tidy(value.decode())
                    if text and (name in as_json or field in layout.paths):
                        undecoded.setdefault(field, text)
                        text = text_in(_decoded(text, name), field, name, layout)
                    if text:
                        fields[field] = text
                except UnicodeDecodeError:
                    if field == "id":
                        fields[field] = value.hex()
                    else:
                        fault, hashes = f"{name} is not UTF-8", hashes + raw_hash(value)
                except NotText as error:
                    fault, hashes = str(error), hashes + raw_hash(value)
        former = fields | undecoded if undecoded and not fault else None
        yield Row(number, fields, layout, fault, hashes, former=former)


def _decoded(text: str, column: str) -> Any:
    try:
        value = DECODER.decode(text)
    except (ValueError, RecursionError):
        raise NotText(f"{column} is not valid JSON") from None
    return HALF_CHARACTER.sub("", value) if isinstance(value, str) else value
