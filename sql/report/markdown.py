"""A page as GitHub-flavoured Markdown. Charts become tables."""

import re
from collections.abc import Iterable
from statistics import fmean
from typing import assert_never

from newsmill.sql.output import printable
from newsmill.sql.report import page as kit
from newsmill.sql.report.figures import share

_BAR_CELLS = 24
_ENTITIES = {"&": "&amp;", "<": "&lt;"}
_SIGNS = re.compile(
    r"""[&\\`*\[\]|~$#@]
    | <(?!\d)                         # so that <0.1% reads well unrendered too
    | (?<![^\W_])_ | _(?![^\W_])      # at a word's edge
    | :(?=//) | (?<=www)\.            # would make a link
    """,
    re.IGNORECASE | re.VERBOSE,
)
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=>]))")


def as_markdown(page: kit.Page) -> str:
    blocks = [f"# {_text(page.title)}", _line(page.subtitle)]
    for section in page.sections:
        blocks += [f"## {_text(section.title)}", *map(_block, section.blocks)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _block(block: kit.Block) -> str:
    match block:
        case kit.Heading():
            return f"### {_text(block.text)}"
        case kit.Paragraph() | kit.Note():
            return _line(block.text)
        case kit.Verdict():
            return "\n\n".join([_strong(block.answer), *map(_line, block.reasons)])
        case kit.Notice():
            return f"> **Warning:** {_text(block.text)}"
        case kit.Headlines():
            return "\n".join(f"- {_line(k)}: {_strong(v)}" for k, v in block.values.items())
        case kit.Table():
            return _table(block)
        case kit.BarChart():
            return f"{_strong(block.title)}\n\n{_table(_bars(block))}"
        case kit.Histograms():
            rows = [[k, *(share(n, sum(ns)) for n in ns)] for k, ns in block.counts.items()]
            return f"{_strong(block.title)}\n\n{_table(kit.Table(['', *block.bins], rows))}"
        case kit.LineChart():
            rows = [
                [name, *(f"{fmean(at):.3f}" for at in zip(*runs, strict=True))]
                for name, runs in block.runs.items()
            ]
            return f"{_strong(block.title)}\n\n{_table(kit.Table(['', *block.steps], rows))}"
        case kit.Tokens():
            pieces = (" · " if block.apart else "│").join(each.text for each in block.tokens)
            return f"{_strong(block.label)}\n\n> {_line(pieces)}"
        case kit.Excerpt():
            return f"{_strong(block.label)}\n\n{_quoted(block.text)}"
        case _:
            assert_never(block)


def _quoted(text: kit.Text) -> str:
    def shown(part: str) -> str:
        lines = map(_part, part.split("\n"))
        if isinstance(part, kit.Struck):
            # Within brackets the tildes work whatever stands beside them.
            return "\n".join(line.strip() and f"⟦~~{line.strip()}~~⟧" for line in lines)
        return "\n".join(lines)

    lines = filter(None, map(str.strip, "".join(map(shown, kit.parts(text))).split("\n")))
    return "\n>\n".join("> " + _OPENS_A_BLOCK.sub(r"\1\\", line) for line in lines)


def _bars(chart: kit.BarChart) -> kit.Table:
    if chart.series:
        rows = [
            [bar.label, *(share(value, sum(bar.values)) for value in bar.values), bar.text]
            for bar in chart.bars
        ]
        return kit.Table(["", *chart.series, ""], rows)
    longest = max((sum(bar.values) for bar in chart.bars), default=0) or 1
    rows = [
        [bar.label, "█" * round(_BAR_CELLS * sum(bar.values) / longest), bar.text]
        for bar in chart.bars
    ]
    return kit.Table(["", "", ""], rows, label_columns=2)


def _table(table: kit.Table) -> str:
    rule = ["---" if i < table.label_columns else "---:" for i in range(len(table.header))]
    rows = [map(_strong if i in table.marked else _text, row) for i, row in enumerate(table.rows)]
    lines: list[Iterable[str]] = [map(_text, table.header), rule, *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _strong(text: kit.Text) -> str:
    return f"**{inner}**" if (inner := _text(text)) else ""


def _line(text: kit.Text) -> str:
    return _OPENS_A_BLOCK.sub(r"\1\\", _text(text))


def _text(text: kit.Text) -> str:
    return "".join(map(_part, kit.parts(text))).strip()


def _part(part: str) -> str:
    shown = printable(part)
    # Nothing can be escaped inside a code span, so what could end one is written as plain text.
    if isinstance(part, kit.Code) and shown.strip() and not re.search("[`|<]", shown):
        return f"`{shown}`"
    return _SIGNS.sub(lambda sign: _ENTITIES.get(sign[0], f"\\{sign[0]}"), shown)
