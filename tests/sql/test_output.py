import csv
import io
import json
from datetime import datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.sql.output import OutputFormat, write_rows


def printed(output, columns, rows):
    out = io.StringIO()
    write_rows(out, OutputFormat(output), columns, rows)
    return out.getvalue()


@given(st.lists(st.tuples(st.text(), st.integers() | st.none())))
def test_json_is_exact(rows):
    assert json.loads(printed("json", ["a", "b"], rows)) == [{"a": a, "b": b} for a, b in rows]


def test_json_of_other_types_and_repeated_names():
    row = (datetime(2026, 1, 2), Decimal("1.5"), float("nan"), [1, 2])
    assert json.loads(printed("json", ["a", "a", "b", "c"], [row])) == [
        {"a": "2026-01-02T00:00:00", "a_1": 1.5, "b": None, "c": [1, 2]}
    ]


@pytest.mark.parametrize("output", OutputFormat)
def test_no_format_passes_terminal_escapes(output):
    text = printed(output, ["title"], [("\x1b[2J\x9b\u202e[bold]x",)])
    assert "[bold]x" in text and not set(text) & set("\x1b\x9b\u202e")


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers():
    text = printed("csv", ["a", "b"], [("=1+1", -2), ('x,"y"\nz', None)])
    assert list(csv.reader(io.StringIO(text))) == [["a", "b"], ["'=1+1", "-2"], ['x,"y"\nz', ""]]


def test_tables_align_wide_characters_and_print_every_row():
    assert printed("table", ["a", "n"], [("日本", 1), ("x", 20)]).splitlines() == [
        "a      n",
        "----  --",
        "日本   1",
        "x     20",
    ]
    assert printed("table", ["a"], [("row",)] * 2500).count("row") == 2500
