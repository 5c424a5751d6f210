"""The fast path for JSON Lines: Arrow's parser, where it gives just what `jsonl.parse` does."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import json

from newsmill.transforms.base.columns.texts import TEXT, columns_of
from newsmill.transforms.stages.reading.columns import Layout, Mapper
from newsmill.transforms.stages.reading.row_table import RowTable

_ARROWS_OWN_NUMBER = re.compile(rb"Inf\s*[,}\]]|-NaN")
_SAMPLE_BYTES = 1 << 15
# Deeper than this, Python's parser may give up where Arrow's does not.
_MOST_NESTING = 100
_MOST_KEYS = 200


def parse(data: bytes, first_line: int, mapper: Mapper) -> RowTable | None:
    lines = _object_lines(data)
    try:
        table = _read(data) if lines else None
    except (pa.ArrowException, UnicodeError):
        return None
    if table is None or table.num_rows != lines:
        return None
    layout = mapper(tuple(table.column_names))
    if not _fits_every_row(layout, table, mapper):
        return None
    columns = columns_of(table.select(_read_names(layout)))
    if any(_loses_spelling(column, data) for column in columns.values()):
        return None
    texts = {name: column.cast(TEXT) for name, column in columns.items()}
    return RowTable.of_columns(first_line + np.arange(lines), texts, layout)


def _object_lines(data: bytes) -> int:
    """The number of lines if each begins and ends with an object, and otherwise 0."""
    view = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(view == ord("\n"))
    if not data.endswith(b"\n"):
        return 0
    starts, lasts = np.append(0, ends[:-1] + 1), ends - 1 - (view[ends - 1] == ord("\r"))
    if (view[starts] != ord("{")).any() or (view[lasts] != ord("}")).any():
        return 0
    return len(ends)


def _may_nest_deeply(line: bytes) -> bool:
    """Whether a line may nest so deeply that Arrow, which parses by recursion, would crash."""
    outside = line.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"')[::2]
    return sum(map(b"".join(outside).count, b"[{")) > _MOST_NESTING


def _read(data: bytes) -> pa.Table | None:
    """Parse a chunk with Arrow, or give None where that is not safe.

    Only the first lines' keys are allowed: Arrow would fill a column for each key of any line.
    """
    sample = data[: data.find(b"\n", _SAMPLE_BYTES) + 1 or None]
    if any(map(_may_nest_deeply, sample.split(b"\n"))):
        return None
    fields = [each.with_type(_widened(each.type)) for each in _table(sample, None).schema]
    if str(pa.struct(fields)).count(":") > _MOST_KEYS:
        return None
    table = _table(data, pa.schema(fields))
    # Arrow checks no UTF-8.
    pa.array([data], pa.large_binary()).cast(TEXT)
    table.validate(full=True)
    has_other_numbers = "double" in str(table.schema.types) and _ARROWS_OWN_NUMBER.search(data)
    return None if has_other_numbers else table


def _widened(kind: pa.DataType) -> pa.DataType:
    """The type to parse a column as: text in place of all but numbers and booleans.

    Arrow takes some texts for dates, and what is null at first is most often text later.
    """
    if pa.types.is_list(kind):
        return pa.list_(_widened(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([each.with_type(_widened(each.type)) for each in kind])
    return kind if kind in (pa.int64(), pa.float64(), pa.bool_()) else TEXT


def _table(data: bytes, schema: pa.Schema | None) -> pa.Table:
    whole = json.ReadOptions(use_threads=False, block_size=len(data) + 1)
    others = "infer" if schema is None else "error"
    keys = json.ParseOptions(explicit_schema=schema, unexpected_field_behavior=others)
    return json.read_json(pa.BufferReader(data), whole, keys)


def _read_names(layout: Layout) -> list[str]:
    return list(dict.fromkeys(name for names in layout.columns.values() for name in names))


def _fits_every_row(layout: Layout, table: pa.Table, mapper: Mapper) -> bool:
    """Whether the table's layout is also the one that each line would get alone.

    A null may be a key that its line lacks. That line could then be read by other columns.
    """
    if layout.twins or layout.paths:
        return False
    for field, (name, *others) in layout.columns.items():
        if table[name].null_count:
            without = mapper(tuple(each for each in table.column_names if each != name))
            if without.columns.get(field, ()) != tuple(others):
                return False
    return True


def _loses_spelling(column: pa.Array, data: bytes) -> bool:
    if column.type == pa.int64():
        return bool(pc.any(pc.equal(column, 0)).as_py()) and b"-0" in data
    return bool(column.type != TEXT)
