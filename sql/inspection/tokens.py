"""Printing an inspection."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq
from typing import TextIO

from newsmill.sql.output import OutputFormat, printable, text_table, write_rows
from newsmill.sql.report.figures import counted
from newsmill.transforms.tools.inspection.inspect import Inspection
from newsmill.transforms.tools.inspection.suspects import is_invisible

_COLUMNS = (
    *("id", "piece", "text", "bytes", "start", "end", "flags", "notes"),
    *("round_trip", "segmentation"),
)
_EXCERPT = 20


def write_inspections(out: TextIO, output: OutputFormat, found: Sequence[Inspection]) -> None:
    """The ordinary segmentation, then any that were drawn at random."""
    if output == OutputFormat.TABLE:
        out.writelines(line + "\n" for line in _lines(found[0], found[1:]))
        return
    rows = (
        (
            *(token.id, token.piece, token.text, token.data.hex(" "), token.start, token.end),
            *(flags, notes, inspection.round_trip, number),
        )
        for number, inspection in enumerate(found)
        for token, flags, notes in inspection.rows
    )
    write_rows(out, output, _COLUMNS, rows)


def _lines(inspection: Inspection, drawn: Sequence[Inspection]) -> Iterator[str]:
    cells = [
        [
            *(str(token.id), visible(token.piece), visible(token.text), token.data.hex(" ")),
            *(f"{token.start}-{token.end}", ", ".join(flags)),
        ]
        for token, flags, _ in inspection.rows
    ]
    header = ["id", "piece", "text", "bytes", "span", "flags"]
    yield from text_table(header, cells, [True, *[False] * 5])
    yield ""
    text = inspection.text
    yield (
        f"{counted(len(cells), 'token')} for {counted(len(text), 'character')} "
        f"({counted(len(text.encode()), 'byte')})."
    )
    yield from (f"At {suspect.offset}: {suspect.note}." for suspect in inspection.suspects)
    yield _round_trip(inspection)
    if drawn:
        yield ""
        other = [[str(len(each.rows)), _pieces(each)] for each in drawn]
        yield from text_table(["tokens", "drawn at random"], other, [True, False])


def _pieces(inspection: Inspection) -> str:
    return "|".join(visible(row.token.text) for row in inspection.rows)


def _round_trip(inspection: Inspection) -> str:
    if inspection.round_trip:
        return "The text comes back exactly."
    both = [inspection.text, inspection.decoded]
    start = sum(takewhile(bool, map(eq, *both)))
    given, back = (visible(each[start : start + _EXCERPT]) for each in both)
    return f'The text does not come back exactly: from {start} on, "{given}" becomes "{back}".'


def visible(text: str) -> str:
    r"""
    >>> print(visible(" a\u200b\n"))
    ␣a\u200b\n
    """
    spelled = (ascii(each)[1:-1] if is_invisible(each) else each for each in text)
    return printable("".join(spelled)).replace(" ", "␣")
