"""What a cleaning rule is."""

from collections.abc import Callable
from typing import Literal, NamedTuple


class Rule(NamedTuple):
    """A function from text to text, which is never given an empty text or markup.

    `on` says what it is called with, and the rules run in this order:

    - "field": `change(text)`, for each of title, description and content;
    - "body": `change(text, title)`, for description and content;
    - "article": `change(text)`, for the text that is composed of the three.

    `cue` saves time. It is an RE2 pattern that matches every text which the rule would change, and
    the rule gets only those. Without a cue it gets every text.
    """

    name: str
    change: Callable[..., str]
    on: Literal["field", "body", "article"] = "field"
    cue: str | None = None
