"""A page as plain data, for `as_html` (in `html.py`) and `as_markdown` (in `markdown.py`).

Every string is shown as text, never as markup, so articles and pieces may go anywhere. Figures
come already formatted; `figures.py` has the formats.

    page = Page("Two tokenizers", "On 3,000 articles", [
        Section("Length", [
            Paragraph(["The shorter is ", Code("bpe"), "."]),
            Table(["tokenizer", "tokens"], [["bpe", "1,200"], ["bytes", "4,900"]], marked=[0]),
            BarChart("Tokens", [Bar("bpe", [1200], "1,200"), Bar("bytes", [4900], "4,900")]),
            Tokens("bpe", [Token("国"), Token("境の", flagged=True, hint="straddles")], "ja"),
            Notice("The sample is small."),
        ]),
    ])
"""

from collections.abc import Sequence
from dataclasses import dataclass


class Code(str):
    """A setting, command or name, set in a fixed-width font."""


Text = str | Sequence[str]
"""A string, or several in a row, of which any may be `Code`."""


@dataclass(frozen=True)
class Heading:
    """The title of a part of a section."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Note:
    """Small print: how the figures above it were measured."""

    text: Text


@dataclass(frozen=True)
class Verdict:
    """The page's answer in a few large words, and the reasons for it."""

    answer: str
    reasons: Sequence[Text]


@dataclass(frozen=True)
class Notice:
    """A warning."""

    text: Text


@dataclass(frozen=True)
class Headlines:
    """A row of large figures: what each is, and its value."""

    values: dict[str, str]


@dataclass(frozen=True)
class Table:
    """The first `label_columns` hold words; the others hold figures and align right.

    The rows whose index is in `marked` stand out: a winner, or a total.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[Text]]
    label_columns: int = 1
    marked: Sequence[int] = ()


@dataclass(frozen=True)
class Bar:
    """`values` holds a length for each of the chart's series, and `text` stands beside the bar."""

    label: str
    values: Sequence[float]
    text: str = ""
    faint: bool = False


@dataclass(frozen=True)
class BarChart:
    """Horizontal bars from zero, on one scale.

    With `series`, each bar is a stack of that many parts, labelled with their shares of the bar.
    There are eight colours.
    """

    title: str
    bars: Sequence[Bar]
    series: Sequence[str] = ()


@dataclass(frozen=True)
class Histograms:
    """A small column chart for each entry of `counts`, showing its shares of the same `bins`."""

    title: str
    bins: Sequence[str]
    counts: dict[str, Sequence[int]]
    narrow: bool = False


@dataclass(frozen=True)
class LineChart:
    """A line for each entry of `runs`, over evenly spaced `steps`.

    An entry has one or more rows of values. The line is their mean, and a band shows their range.
    """

    title: str
    steps: Sequence[str]
    runs: dict[str, Sequence[Sequence[float]]]


@dataclass(frozen=True)
class Token:
    """A flagged token is underlined, and `hint` shows when the pointer rests on it."""

    text: str
    flagged: bool = False
    hint: str = ""


@dataclass(frozen=True)
class Tokens:
    """A text with its pieces in alternating colours, or, with `apart`, a list of loose pieces.

    Han characters get Japanese glyphs all over a page, except here if `lang` is `zh` or `ko`.
    """

    label: str
    tokens: Sequence[Token]
    lang: str = ""
    apart: bool = False


class Struck(str):
    """A passage that was taken out of the text around it."""


@dataclass(frozen=True)
class Excerpt:
    """A text of any number of lines, of which any parts may be `Struck`."""

    label: str
    text: Text
    lang: str = ""


Block = (
    Heading
    | Paragraph
    | Note
    | Verdict
    | Notice
    | Headlines
    | Table
    | BarChart
    | Histograms
    | LineChart
    | Tokens
    | Excerpt
)


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    sections: Sequence[Section]


def parts(text: Text) -> Sequence[str]:
    return [text] if isinstance(text, str) else text
