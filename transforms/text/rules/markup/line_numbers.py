"""The numbers that syntax highlighters put beside lines of code."""

import re
from itertools import pairwise

from newsmill.transforms.text.rules.markup.tree import Element, Tree, cue_of, labelled
from newsmill.transforms.text.rules.rule import Rule

_REACH = 300

_LABELS = labelled(r"gutter|line[-_]?n[ou]|\blnt?\b|-nums?\b")
_GUTTER = re.compile(r".*(?:gutter|line-?n[ou]).*|(?:.*-)?lnt?(?:-.*)?|.*-nums?")
_TAG = re.compile(r"<[^<>]*+>")
_NUMBERS = re.compile(r"(?:\s*+[0-9]{1,6}+[.:|]?(?![0-9]))++\s*+")
_NEXT_CELL = re.compile(r"\s*+</td>\s*+<td[^<>]*+>\s*+<pre")
_CODE_FOLLOWS = re.compile(r"""\s*+(?:<[^<>]*+>\s*+){0,3}?<(?:pre|code|[^<>]*[\s"'-]code)""")


def without_line_numbers(markup: str) -> str:
    """Remove a gutter: an element in or before code that has only numbers, counting up.

    >>> without_line_numbers('<pre><span class="lineno">1 </span>total = 0</pre>')
    '<pre><span></span>total = 0</pre>'
    """
    return Tree(markup).without(f"<pre|{_LABELS}", _is_gutter)


def _is_gutter(element: Element) -> bool:
    text = _TAG.sub(" ", element.inner).replace("&nbsp;", " ")
    if not _NUMBERS.fullmatch(text):
        return False
    numbers = list(map(int, re.findall("[0-9]+", text)))
    if any(second != first + 1 for first, second in pairwise(numbers)):
        return False
    code_follows = _CODE_FOLLOWS.match(element.after(_REACH).lower()) is not None
    if not element.has_label(_GUTTER):
        return len(numbers) > 1 and _NEXT_CELL.match(element.after(_REACH)) is not None
    if element.tree.is_inside(element.start, "pre", "code"):
        return True
    return code_follows and (element.name in ("td", "div", "pre") or len(numbers) > 1)


RULE = Rule(
    "line_numbers",
    without_line_numbers,
    on="markup",
    cue=cue_of(rf"<pre[^<>]*>(?:[^<a-z]|<[^<>]*>|&nbsp;)*</pre|{_LABELS}"),
)
