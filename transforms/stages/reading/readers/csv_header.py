"""Finding the header of CSV or TSV, and with it the delimiter."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.columns import map_columns
from newsmill.transforms.stages.reading.readers.csv_records import (
    BYTES,
    Dialect,
    Record,
    UnclosedQuote,
    records,
)

_DELIMITERS = ",\t;|"
_MOST_RECORDS_ABOVE = 30
_DUMP_NULL = re.compile(rb"(?:^|\t)\\N(?:\t|\r?$)", re.MULTILINE)


class Header(NamedTuple):
    dialect: Dialect
    line: int
    names: list[str]


def as_names(cells: list[str]) -> list[str]:
    return [cell.encode(BYTES).decode(errors="replace").strip(' \t"\ufeff') for cell in cells]


def find_header(head: bytes, settings: SourceSettings) -> Header | None:
    """The header: the first record that names most fields, or else the first of several cells."""
    dialects = map(Dialect, settings.delimiter or _DELIMITERS)
    candidates = [each for dialect in dialects for each in _candidates(head, dialect, settings)]
    _, best = max(candidates, key=lambda candidate: candidate[0], default=(None, None))
    return best and best._replace(dialect=_with_style(head, best))


def _candidates(
    head: bytes, dialect: Dialect, settings: SourceSettings
) -> Iterator[tuple[tuple[bool, int, int, int], Header]]:
    widest = 0
    for line, cells, _ in _first_records(head, dialect, _MOST_RECORDS_ABOVE):
        names = as_names(cells or [])
        width = sum(map(bool, names))
        layout = map_columns(names[:1000], settings.columns)
        # Below a row as wide as itself, a lone "article" or "text" is a value and not a name.
        if width and not (len(layout.columns) == 1 and 1 < width <= widest):
            merit = (layout.has_text, len(layout.columns), min(width, 2), -line)
            yield merit, Header(dialect, line, names)
        widest = max(widest, width)


def _with_style(head: bytes, header: Header) -> Dialect:
    usual = header.dialect
    if usual.delimiter == "\t" and _DUMP_NULL.search(head):
        other = usual._replace(style="dump")
        return min(other, usual, key=lambda dialect: _count_broken(head, dialect, header))
    if b'\\"' in head:
        other = usual._replace(style="backslash")
        # One broken row is no reason to take the backslashes out of all the others.
        if _count_broken(head, usual, header) > 2 * _count_broken(head, other, header):
            return other
    return usual


def _count_broken(head: bytes, dialect: Dialect, header: Header) -> int:
    below = [each for each in _first_records(head, dialect, 5000) if each.line > header.line]
    return sum(cells is None or len(cells) not in (0, len(header.names)) for _, cells, _ in below)


def _first_records(head: bytes, dialect: Dialect, count: int) -> list[Record]:
    found = []
    with suppress(UnclosedQuote):
        for record in islice(records([head], dialect, len(head)), count):
            found.append(record)
    return found
