"""What a cleaning rule is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

import pyarrow as pa

from newsmill.transforms.base.columns.texts import TEXT, matching

On = Literal["raw", "markup", "field", "body", "article"]


@dataclass(frozen=True)
class Rule:
    """A function from text to text, which is never given an empty text.

    `on` says what it is called with, and the rules run in this order:

    - "raw": `change(raw)`, for each raw field that its source does not mark as plain text. The
      field may or may not be HTML; if it was escaped HTML, it is unescaped;
    - "markup": `change(html)`, for those of them that hold a `<`;
    - "field": `change(text)`, for each of title, description and content, as plain text;
    - "body": `change(text, title)`, for description and content;
    - "article": `change(text)`, for the text that is composed of the three.

    `cue` saves time. It is an RE2 pattern that matches every text which the rule would change, and
    the rule gets only those. Without a cue it gets every text.
    """

    name: str
    change: Callable[..., str]
    on: On = "field"
    cue: str | None = None

    def __post_init__(self) -> None:
        if self.on not in get_args(On):
            raise ValueError(f"The rule {self.name} is on {self.on!r}, not one of {get_args(On)}.")
        try:
            matching(pa.array([""], TEXT), self.cue or "")
        except pa.ArrowInvalid as error:
            raise ValueError(f"The cue of the rule {self.name} is not RE2. {error}") from None
