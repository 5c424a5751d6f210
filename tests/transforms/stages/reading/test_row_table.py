"""Reading a chunk a column at a time against reading it row by row."""

import json

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.transforms.stages.reading.columns import map_columns
from newsmill.transforms.stages.reading.readers import regular_jsonl, tables
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.stages.reading.rows import Chunk
from newsmill.transforms.stages.reading.units import parse, parse_whole

NAMES = ["id", "guid", "title", "Title", "content", "body", "lang", "language", "date", "other"]
TEXT = st.text(" \n\r\0\x1f\x85\u3000a雪", max_size=4)
ODD = [
    *("0", "-0", "1.10", "1e3", "12345678901234567890", "true", "[]", '["a"]', '{"a": 1}', "07"),
    *("NaN", "-NaN", "Inf", "Infinity", '"2026-03-01"', '"2026-03-01T09:00:00"', '"\t"', '"\\x"'),
    *('"\\ud83d"', '"\\ude00"', '"\\ud83d\\ude00"', '"\udcff"', '{"\udcff": 1}', '1} {"id": 2'),
]
VALUE = st.one_of(TEXT.map(json.dumps), TEXT.map(json.dumps), st.sampled_from(["null", "7"]))
LINE = st.lists(st.tuples(st.sampled_from(NAMES), VALUE), max_size=3)


def chunk_of(lines):
    objects = (
        "{" + ", ".join(f'"{name}": {value}' for name, value in each) + "}\n" for each in lines
    )
    return Chunk("json lines", "line", 5, "".join(objects).encode(errors="surrogateescape"))


def check(chunk, chosen=None):
    found, expected = parse_whole(chunk, chosen or {}), RowTable.of_rows(parse(chunk, chosen or {}))
    rows = [each.as_table().drop_columns(["raw_hash", "too_long"]) for each in (found, expected)]
    assert rows[0].to_pylist() == rows[1].to_pylist()


def is_regular(chunk):
    return bool(regular_jsonl.parse(chunk.data, 1, lambda names: map_columns(names, {})))


@pytest.mark.slow
@settings(max_examples=500)
@given(st.lists(LINE, min_size=1, max_size=3), st.sampled_from([{}, {"content": "other"}]))
def test_lines_of_any_shape(lines, chosen):
    check(chunk_of(lines), chosen)


@pytest.mark.parametrize("name", ["id", "date", "other"])
def test_values_that_arrow_reads_differently(name):
    filler = ("title", json.dumps("a" * 40_000))
    firsts = [[[filler, (name, first)]] for first in ("null", '"a"', "1", "1.5", "true", "[]")]
    for value in [*ODD, "1.0", "[" * 5000 + "]" * 5000]:
        for before in ([], [[filler]], *firsts):
            check(chunk_of([*before, [("title", '"a"'), (name, value)]]))


def test_usual_lines_take_the_shortcut():
    line = [
        ("id", "7"),
        ("title", json.dumps("{[" * 200)),
        ("date", '"2026-03-01"'),
        ("other", "[1]"),
    ]
    chunk = chunk_of([line, [("title", "null")]])
    assert is_regular(chunk)
    assert is_regular(chunk._replace(data=chunk.data.replace(b"\n", b"\r\n")))
    check(chunk)


def test_ever_new_keys_do_not():
    for lines in (300, 5000):
        assert not is_regular(chunk_of([[("other", f'{{"{n}": 1}}')] for n in range(lines)]))
    late = [[("title", '"a"')]] * 5000 + [[("content", '"b"')]]
    assert not is_regular(chunk_of(late))
    check(chunk_of(late))


def test_deep_nesting_and_odd_lines_do_not():
    assert not is_regular(chunk_of([[("other", "[" * 200_000 + "]" * 200_000)]]))
    for data in (b'{"id": 1}\n\n{"id": 2}{"id": 3}\n', b'{"id":\n1}\n', b'{"id": 1}', b"\n"):
        assert not is_regular(Chunk("json lines", "line", 1, data))


@given(st.lists(st.tuples(*[st.none() | TEXT.map(str.encode) | st.just(b"\xff")] * 3), min_size=1))
def test_tables(rows):
    names = ["id", "content", "body"]
    columns = [pa.array(column, pa.large_binary()) for column in zip(*rows, strict=True)]
    check(Chunk("table", "row", 3, tables.serialized(pa.table(columns, names), names)))
