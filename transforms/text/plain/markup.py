"""Telling markup from text that only looks like it, before a parser sees either.

An HTML5 parser takes `<QAで解説>` and `a<b holds` for tags.
"""

import re

from newsmill.transforms.text.plain.elements import KNOWN

CUE = "<"

FLAGS = re.ASCII | re.IGNORECASE | re.DOTALL
# The repetition is bounded, so that text full of `<a ="` costs linear time.
# A quote counts only if it ends where a value can, so that one left open swallows no text.
_ATTRIBUTES = r"""(?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+')(?=[\s/>])|=){0,200}+"""
AFTER_BRACKET = rf"(?P<closing>/?)(?P<name>[A-Za-z][\w:-]*+)(?P<rest>(?:[\s/]{_ATTRIBUTES})?)>"
_TAGS = re.compile(f"<{AFTER_BRACKET}", FLAGS)
_OFTEN_UNCLOSED = ("br", "hr", "p")

_STARTS_WITH_VALUE = re.compile(r"\s+[\w:-]+\s*=", FLAGS)
_BEFORE_A_WORD = re.compile(r"""^|(?<=[\w,:] )|(?<=[("'`“„‘«「（、ぁ-ヿ一-鿿])|(?<=« )""")
_AFTER_A_WORD = re.compile(
    r""" ++[^\s<]|[,.;:?)"'`”“’»」）、。]|-\w|[をがはでとのにもや]|タグ|トークン"""
)
_ONLY_A_CONJUNCTION = re.compile(r" (?:and|or|und|oder|et|ou) | ?[とや] ?")
_CUT_TAG = re.compile(r"""<([a-z][a-z1-6]*+)\s+[\w:-]+=(?:["'][^<>]*+|[^\s<>]*+)\Z""", FLAGS)
_CUT_NAME = re.compile(r"<(?:/[a-z1-6]*|([a-z1-6]+)(?: [a-z-]*)?)(?:\.\.\.|…)?\Z")
_ESCAPED_START = re.compile(r"\s*(?:<!\[CDATA\[\s*)?&lt;(?:!--|(?:p|div|img|a|figure)[ &])", FLAGS)


def has_markup(text: str) -> bool:
    """Whether a field is HTML. A bare `<div>` is more likely a mention than markup.

    >>> [has_markup(text) for text in ("a<br>b", "<b>a</b>", "Use <div> if a<b or c>d")]
    [True, True, False]
    """
    if "<" not in text:
        return False
    opened: dict[str, re.Match[str]] = {}
    for tag in _TAGS.finditer(text):
        name, rest = tag["name"].lower(), tag["rest"]
        if name.rpartition(":")[2] not in KNOWN:
            continue
        if tag["closing"]:
            if not _is_mentioned(tag, opened.pop(name, None)):
                return True
            continue
        opened[name] = tag
        if _STARTS_WITH_VALUE.match(rest) or (name in _OFTEN_UNCLOSED and not rest.strip(" /")):
            return True
    cut = _CUT_TAG.match(text, text.rfind("<"))
    if cut and cut[1].lower() in KNOWN:
        return True
    return "<![CDATA[" in text or 0 <= text.find("<!--") < text.rfind("-->")


def _is_mentioned(closing: re.Match[str], opening: re.Match[str] | None) -> bool:
    """Whether a closing tag stands in a sentence as a word does, and so does its opening tag.

    >>> [has_markup(text) for text in ("It ends in </s>, always", "<s> and </s>", "The end.</div>")]
    [False, False, True]
    """
    text, is_token = closing.string, closing["name"] == "s"
    if opening and _ONLY_A_CONJUNCTION.fullmatch(text, opening.end(), closing.start()):
        return True
    # `<s>` and `</s>` start and end a language model's texts, more often than they strike one out.
    if opening and not (is_token and _AFTER_A_WORD.match(text, opening.end())):
        return False
    if not _BEFORE_A_WORD.match(text, closing.start()):
        return False
    return bool(_AFTER_A_WORD.match(text, closing.end())) or is_token


def opens_with_escaped_markup(text: str) -> bool:
    """Whether a field starts with escaped HTML. Any real tags are then a feed service's."""
    return _ESCAPED_START.match(text) is not None


def without_cut_tag(markup: str) -> str:
    """Remove a tag in which the field was cut off.

    >>> without_cut_tag('<p>Text</p><img src="ht')
    '<p>Text</p>'
    """
    last = markup.rfind("<")
    cut = _CUT_TAG.match(markup, last) or _CUT_NAME.match(markup, last)
    return markup[:last] if cut and (cut[1] is None or cut[1].lower() in KNOWN) else markup
