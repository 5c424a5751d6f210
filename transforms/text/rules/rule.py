"""What a cleaning rule is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

import pyarrow as pa

from newsmill.transforms.base.columns.keywords import Keywords
from newsmill.transforms.base.columns.texts import TEXT, Flags, matching

On = Literal["raw", "markup", "field", "body", "article", "line"]


@dataclass(frozen=True)
class Rule:
    """A function from text to text, which is never given an empty text.

    `on` says what it is called with, and the rules run in this order:

    - "raw": `change(raw)`, for each raw field that its source does not mark as plain text. The
      field may or may not be HTML; if it was escaped HTML, it is unescaped;
    - "markup": `change(html)`, for those of them that hold a `<`;
    - "field": `change(text)`, for each of title, description and content, as plain text;
    - "body": `change(text, title)`, for description and content;
    - "article": `change(text)`, for the text that is composed of the three;
    - "line": `change(line)`, for each line of that text but the title, with the line breaks after
      it. These run among the rules on "article", in the order of `RULES`.

    `cue` saves time. It is an RE2 pattern that matches every text which the rule would change, and
    the rule gets only those. Without a cue it gets every text. Two other means do the same:

    - `keywords`, of which each such text has one, are quicker if they are many. A rule on "line"
      has these and no cue. A line break at either end of one stands for the edge of a text too;
    - `sieve` is a function from a column to a mask of such texts.
    """

    name: str
    change: Callable[..., str]
    on: On = "field"
    cue: str | None = None
    keywords: Keywords = ()
    sieve: Callable[[pa.Array], Flags] | None = None

    def __post_init__(self) -> None:
        if self.on not in get_args(On):
            raise ValueError(f"The rule {self.name} is on {self.on!r}, not one of {get_args(On)}.")
        if self.on == "line" and not self.keywords:
            raise ValueError(f"The rule {self.name} is on lines, so it needs keywords.")
        try:
            matching(pa.array([""], TEXT), self.cue or "")
        except pa.ArrowInvalid as error:
            raise ValueError(f"The cue of the rule {self.name} is not RE2. {error}") from None
