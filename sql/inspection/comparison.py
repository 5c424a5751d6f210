"""A comparison's figures as tables for people."""

from collections.abc import Callable, Collection, Sequence
from itertools import count
from typing import NamedTuple, TextIO

from newsmill.sql.output import OutputFormat, text_table, write_rows
from newsmill.sql.report.figures import MISSING, counted, share
from newsmill.transforms.tools.inspection.compare import EXAMPLE_NUMBER, Figures

_LABEL_WIDTH = 40


class Column(NamedTuple):
    title: str
    field: str
    show: Callable[[float], str]
    meaning: str


def _percent(value: float) -> str:
    return share(value, 1)


_NEW = "the share of a word's tokens that are new after"
COLUMNS = (
    Column("chars/token", "chars_per_token", "{:.3f}".format, "characters a token"),
    Column("vs en", "cost_vs_english", "{:.2f}×".format, "tokens of parallel text, over English's"),
    Column("cut", "cut_share", _percent, "tokens that hold a part of a character"),
    Column("straddle", "straddle_share", _percent, "tokens that straddle a Japanese word"),
    Column("unknown", "unknown_share", _percent, "unknown tokens, whose text is lost"),
    Column("exact", "round_trip_share", _percent, "texts that come back exactly"),
    Column("digits", "digits_per_token", "{:.2f}".format, "digits a token in the texts' numbers"),
    Column("space", "space_change", _percent, f"{_NEW} a leading space"),
    Column("capital", "capital_change", _percent, f"{_NEW} a capital"),
    Column("typo", "typo_change", _percent, f"{_NEW} two letters are swapped"),
)

Cells = tuple[list[str], list[list[str]]]


def write_comparison(out: TextIO, output: OutputFormat, rows: Sequence[Figures]) -> None:
    if output != OutputFormat.TABLE:
        write_rows(out, output, Figures._fields, rows)
        return
    rows = relabelled(rows)
    lines = text_table(*tokenizer_table(rows), [False, False, False, True])
    for lang, own in by_language(rows).items():
        header, cells = language_table(own)
        lines += ["", f"{lang}: {amount(own[0])}"]
        lines += text_table(header, cells, [False, *[True] * (len(header) - 1)])
    lines += ["", *legend(rows)]
    out.writelines(line + "\n" for line in lines)


def labels(names: Collection[str]) -> dict[str, str]:
    """Long paths lose as many leading folders as leaves them distinct.

    >>> [*labels(["/a/long/way/down/to/the/models/llama3/tokenizer.model", "bytes"]).values()]
    ['…/llama3/tokenizer.model', 'bytes']
    """

    def tail(name: str, depth: int) -> str:
        parts = name.rstrip("/").split("/")
        short = len(name) <= _LABEL_WIDTH or len(parts) <= depth
        return name if short else "/".join(["…", *parts[-depth:]])

    tails = ({name: tail(name, depth) for name in names} for depth in count(2))
    return next(each for each in tails if len(set(each.values())) == len(each))


def relabelled(rows: Sequence[Figures]) -> list[Figures]:
    label = labels([row.tokenizer for row in rows])
    return [row._replace(tokenizer=label[row.tokenizer]) for row in rows]


def by_language(rows: Sequence[Figures]) -> dict[str, list[Figures]]:
    return {row.lang: [each for each in rows if each.lang == row.lang] for row in rows}


def amount(row: Figures) -> str:
    return f"{counted(row.texts, 'text')}, {counted(row.characters, 'character')}"


def tokenizer_table(rows: Sequence[Figures]) -> Cells:
    return ["tokenizer", "algorithm", EXAMPLE_NUMBER, "pieces"], [
        [row.tokenizer, row.algorithm, row.number_split, _cell(row.vocab_size, "{:,}".format)]
        for row in by_language(rows)[rows[0].lang]
    ]


def language_table(rows: Sequence[Figures]) -> Cells:
    columns = _measured(rows)
    return ["tokenizer", *(column.title for column in columns)], [
        [row.tokenizer, *(_cell(getattr(row, each.field), each.show) for each in columns)]
        for row in rows
    ]


def legend(rows: Sequence[Figures]) -> list[str]:
    return [f"{column.title}: {column.meaning}." for column in _measured(rows)]


def _measured(rows: Sequence[Figures]) -> list[Column]:
    return [each for each in COLUMNS if any(getattr(row, each.field) is not None for row in rows)]


def _cell(value: float | None, show: Callable[[float], str]) -> str:
    return MISSING if value is None else show(value)
