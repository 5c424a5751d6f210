"""Printing rows, so that text stays text in a terminal and in a spreadsheet."""

import csv
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time
from decimal import Decimal
from enum import StrEnum
from itertools import chain, islice
from typing import Any, TextIO

Rows = Iterable[Sequence[Any]]

_TABLE_ROWS = 1_000
_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_CONTROL = re.compile(f"[{_CONTROLS}]")
_CONTROL_OR_LAYOUT = re.compile(f"[\t\n{_CONTROLS}]")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")


class OutputFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def printable(text: str) -> str:
    r"""One line, with the characters that a terminal would obey spelled out.

    >>> print(printable("a\n\x1b[31mb"))
    a\n\x1b[31mb
    """
    return _CONTROL_OR_LAYOUT.sub(_spelled_out, text)


def _spelled_out(character: re.Match[str]) -> str:
    return character[0].encode("unicode_escape").decode()


def write_rows(
    out: TextIO,
    output: OutputFormat,
    columns: Sequence[str],
    rows: Rows,
    cell_chars: int | None = None,
) -> None:
    """`cell_chars` cuts the cells of a table short."""
    # The first row is fetched before anything is printed, since that is when most queries fail.
    rows = iter(rows)
    rows = chain(list(islice(rows, 1)), rows)
    if output == OutputFormat.JSON:
        out.writelines(_json_array(columns, rows))
    elif output == OutputFormat.CSV:
        lines = chain([columns], rows)
        csv.writer(out, lineterminator="\n").writerows(map(_csv_cell, line) for line in lines)
    else:
        out.writelines(line + "\n" for line in _tables(columns, rows, cell_chars))


def text_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], right: Sequence[bool]
) -> list[str]:
    """Aligned lines. No cell is cut or wrapped."""
    from rich.cells import cell_len

    lines = [[printable(cell) for cell in line] for line in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])

    def padded(cell: str, width: int, to_right: bool) -> str:
        padding = " " * (width - cell_len(cell))
        return padding + cell if to_right else cell + padding

    return ["  ".join(map(padded, line, widths, right)).rstrip() for line in lines]


def _tables(
    columns: Sequence[str], rows: Iterator[Sequence[Any]], cell_chars: int | None
) -> Iterator[str]:
    """A long result comes as several tables, so that it need not fit in memory."""
    page = list(islice(rows, _TABLE_ROWS))
    while True:
        numeric = [any(_is_number(row[index]) for row in page) for index in range(len(columns))]
        cells = [[_table_cell(value, cell_chars) for value in row] for row in page]
        yield from text_table(columns, cells, numeric)
        if not (page := list(islice(rows, _TABLE_ROWS))):
            return
        yield ""


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal)


def _text(value: Any) -> str:
    return _json(value) if isinstance(value, list | tuple | dict | bool) else str(value)


def _table_cell(value: Any, most: int | None) -> str:
    text = "NULL" if value is None else _text(value)
    return text[: most - 1] + "…" if most and len(text) > most else text


def _csv_cell(value: Any) -> str:
    text = "" if value is None else _CONTROL.sub(_spelled_out, _text(value))
    return "'" + text if isinstance(value, str) and _FORMULA.match(text) else text


def _json_array(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    names = _distinct(columns)
    yield "["
    for index, row in enumerate(rows):
        yield (",\n" if index else "") + _json(dict(zip(names, row, strict=True)))
    yield "]\n"


def _distinct(columns: Sequence[str]) -> list[str]:
    """An object cannot hold one name twice, as a join can."""
    names: list[str] = []
    for name in columns:
        while name in names:
            name += "_1"
        names.append(name)
    return names


def _json(value: Any) -> str:
    text = json.dumps(_plain(value), ensure_ascii=False)
    return _CONTROL.sub(lambda character: f"\\u{ord(character[0]):04x}", text)


def _plain(value: Any) -> Any:
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, date | time):
        return value.isoformat()
    return value.hex() if isinstance(value, bytes) else str(value)
