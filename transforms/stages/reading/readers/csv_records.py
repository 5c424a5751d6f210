"""The records of CSV and TSV. A broken one costs its own line, and no other."""

import csv
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from newsmill.transforms.stages.reading.readers.lines import Overlong

# Bytes pass through the csv module as Latin-1, one to a character, and are decoded by workers.
BYTES = "latin-1"

_MANY_LINES = 25
_DIGITS = re.compile(r"\d+")
_CODE = re.compile(r"[\w.:/+-]{0,40}\d[\d .:/+TZ-]{0,40}", re.ASCII)
_DUMP_ESCAPE = re.compile(r"\\([^N])")
_DUMP_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0"}


class Dialect(NamedTuple):
    r"""How a file delimits and quotes its cells.

    A quote in a cell is doubled by Excel, and \" in Spark. A database's dump has no quoting.
    """

    delimiter: str
    style: Literal["doubled", "backslash", "dump"] = "doubled"


class Record(NamedTuple):
    """One parsed record. For a broken one, `cells` is None and `raw` is only its first line."""

    line: int
    cells: list[str] | None
    raw: str | Overlong


class UnclosedQuote(Exception):
    """The file ends inside the record that starts on the line `args[0]`."""


class _TooLong(Exception):
    pass


class _Lines:
    """An iterator of lines that keeps those of the current record, so they can be read again."""

    def __init__(self, runs: Iterable[bytes | Overlong], most: int) -> None:
        self._runs, self._most, self._size = iter(runs), most, 0
        self._waiting: deque[str | Overlong] = deque()
        self.taken: list[str] = []
        self.ended = False

    def pop(self) -> str | Overlong | None:
        while not self._waiting:
            run = next(self._runs, None)
            if not isinstance(run, bytes):
                return run
            *whole, last = run.decode(BYTES).split("\n")
            self._waiting.extend([line + "\n" for line in whole] + [last] * bool(last))
        return self._waiting.popleft()

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self.pop()
        if line is None:
            self.ended = True
            raise StopIteration
        if isinstance(line, Overlong) or self._size > self._most:
            self._waiting.appendleft(line)
            raise _TooLong
        self.taken.append(line)
        self._size += len(line)
        return line

    def start_record(self) -> None:
        self.taken, self._size, self.ended = [], 0, False

    def keep_only_the_first(self) -> None:
        self._waiting.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]


def records(
    runs: Iterable[bytes | Overlong], dialect: Dialect, most: int, width: int = 0
) -> Iterator[Record]:
    """Parse runs of lines into records. `width` is the number of columns, if it is known."""
    csv.field_size_limit(sys.maxsize)
    lines, number = _Lines(runs, most), 1
    reader = _reader(lines, dialect)
    while True:
        lines.start_record()
        try:
            cells = next(reader, None)
            if cells is None:
                return
        except _TooLong:
            if not _are_rows(lines.taken, dialect, width):
                overlong, count = _skip_record(lines, number, quoted=dialect.style != "dump")
                yield Record(number, None, overlong)
                number += count
                continue
            cells = None
        except csv.Error:
            cells = _unquoted(lines.taken[0], dialect, width)
            if cells is None and lines.ended:
                raise UnclosedQuote(number) from None
            lines.keep_only_the_first()
        if cells and dialect.style == "dump":
            cells = [_unescaped(cell) for cell in cells]
        if _are_rows(lines.taken, dialect, width):
            cells = _unquoted(lines.taken[0], dialect, width)
            lines.keep_only_the_first()
        yield Record(number, cells, "".join(lines.taken))
        number += len(lines.taken)


def _reader(lines: _Lines, dialect: Dialect) -> Iterator[list[str]]:
    return csv.reader(
        lines,
        delimiter=dialect.delimiter,
        quoting=csv.QUOTE_NONE if dialect.style == "dump" else csv.QUOTE_MINIMAL,
        escapechar="\\" if dialect.style == "backslash" else None,
        skipinitialspace=dialect.delimiter != " ",
        strict=True,
    )


def _unquoted(line: str, dialect: Dialect, width: int) -> list[str] | None:
    """The cells of a line read without quoting, or None if it cannot be read so.

    Much TSV is written that way, so that a quote in it is only a quote.
    """
    cells = line.rstrip("\r\n").split(dialect.delimiter)
    is_plain = '"' not in line or (dialect.delimiter == "\t" and line.endswith("\n"))
    return cells if is_plain and len(cells) == width else None


def _are_rows(lines: list[str], dialect: Dialect, width: int) -> bool:
    """Whether a record's lines are clearly rows of their own, which two stray quotes enclose.

    Prose has no tabs, but it has commas, and may quote a table. So any other delimiter takes many
    lines that start as the first does, and a column in which all are numbered or linked alike.
    """
    if len(lines) < 2 or not _have_width(lines[1:], dialect, width):
        return False
    if dialect.delimiter == "\t":
        return _have_width(lines[:1], dialect, width)
    rows = (line.strip().split(dialect.delimiter) for line in lines if line.strip())
    columns = [list(map(_shape, cells)) for cells in zip(*rows, strict=False)]
    up_to_the_quote = columns[: lines[0].partition('"')[0].count(dialect.delimiter) + 1]
    starts_alike = all(len(set(shapes[:2])) == 1 for shapes in up_to_the_quote)
    has_a_key = any(shapes[0] and len(set(shapes)) == 1 for shapes in columns)
    return len(lines) >= _MANY_LINES and starts_alike and has_a_key


def may_be_rows(record: str, dialect: Dialect, width: int) -> bool:
    """Whether the later lines of a record look more like rows than like prose."""
    _, *later = record.strip().split("\n")
    if not later or not _have_width(later, dialect, width):
        return False
    return len(later) >= _MANY_LINES or f"{dialect.delimiter} " not in "".join(later)


def _have_width(lines: list[str], dialect: Dialect, width: int) -> bool:
    counts = (line.count(dialect.delimiter) for line in lines if line.strip())
    return width > 1 and all(count == width - 1 for count in counts)


def _shape(cell: str) -> str:
    """The form of an id, a date or a link, or "" for any other text.

    >>> [_shape(cell) for cell in ("a17", "2026-03-01", "https://a.example/b", "Route 66")]
    ['a0', '0-0-0', 'http', '']
    """
    cell = cell.removeprefix('"')
    if cell.startswith(("http://", "https://")):
        return "http"
    return _DIGITS.sub("0", cell) if _CODE.fullmatch(cell) else ""


def _unescaped(cell: str) -> str:
    return _DUMP_ESCAPE.sub(lambda found: _DUMP_ESCAPES.get(found[1], found[1]), cell)


def _skip_record(lines: _Lines, number: int, *, quoted: bool) -> tuple[Overlong, int]:
    whole, count = Overlong(), len(lines.taken)
    for taken in lines.taken:
        whole.add(taken.encode(BYTES))
    while (line := lines.pop()) is not None:
        count += 1
        if isinstance(line, Overlong):
            line = line.raw_hash + '"' * (line.quotes % 2)
        whole.add(line.encode(BYTES))
        if not quoted or whole.quotes % 2 == 0:
            return whole, count
    raise UnclosedQuote(number)
