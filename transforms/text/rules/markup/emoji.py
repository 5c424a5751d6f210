"""Emoji that are served as images."""

import html
import re

from newsmill.transforms.text.plain.entities import decode_entities
from newsmill.transforms.text.rules.markup.tree import Element, Tree, labelled
from newsmill.transforms.text.rules.rule import Rule

_PICTOGRAPHS = "‼⁉™ℹ↔-↪⌚-⏺☀-➿⬅-⭕〰〽㊗㊙🀀-\U0001faff"
_EMOJI = re.compile(
    f"(?:[{_PICTOGRAPHS}\u200d\ufe0f\U000e0020-\U000e007f]|.\ufe0f?\u20e3|.\ufe0f)++"
)
_SMILEY = re.compile(r"[:;8]-?[()DPpOox|?/]|[©®]")
_LABEL = re.compile(r".*(?:emoji|smil|emoticon).*")


def with_emoji_as_text(markup: str) -> str:
    """Replace an image by its alternative text, if that is an emoji or a smiley.

    >>> with_emoji_as_text('We <img src="2764.png" alt="❤"> rowing<img alt="A boat">')
    'We <span>❤</span> rowing<img alt="A boat">'
    """
    return Tree(markup).rewritten("<img", _as_text)


def _as_text(image: Element) -> str | None:
    alt = decode_entities(image.get("alt")).strip()
    if _EMOJI.fullmatch(alt) or (_SMILEY.fullmatch(alt) and image.has_label(_LABEL)):
        return f"<span>{html.escape(alt)}</span>"
    return None


_CUE = rf"""(?i:alt)\s*=\s*["']?\s*(?:[{_PICTOGRAPHS}]|&#|.[\x{{fe0f}}\x{{20e3}}])"""
RULE = Rule(
    "emoji_image", with_emoji_as_text, "markup", f"{_CUE}|(?i:{labelled('emoji|smil|emoticon')})"
)
