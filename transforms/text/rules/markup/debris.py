"""Markup that would pass for text, because a collector cut it off or a sanitizer escaped it."""

import re

from newsmill.transforms.text.rules.markup.tree import Tree
from newsmill.transforms.text.rules.rule import Rule

_CUT_MARKS = ("...", "…", "…]", "...]")
_OPENS_A_LINE = re.compile(r"^ *<!--", re.MULTILINE)
# Straight after a link and around no words. An author who quotes such code leads up to it.
_ESCAPED_PLAYER = re.compile(
    r"(?<=</a>)&lt;(object|iframe) [^<>]*+>(?:&lt;/?(?:param|embed)[^<>]*+>){0,20}+&lt;/\1>"
)


def without_debris(markup: str) -> str:
    r"""Remove a comment in which an excerpt was cut off, and a player whose tags were escaped.

    >>> without_debris("A new editor.\n<!-- draft, check the da...")
    'A new editor.\n'
    """
    if markup.endswith(_CUT_MARKS) and "</" not in markup:
        comment = _OPENS_A_LINE.search(markup, markup.rfind("-->") + 1)
        return markup[: comment.start()] if comment else markup
    if "</a>&lt;" not in markup:
        return markup
    tree = Tree(markup)
    return _ESCAPED_PLAYER.sub(lambda tags: tags[0] * tree.is_code(tags.start()), markup)


RULE = Rule("debris", without_debris, on="markup", cue=r"(?:^|\n) *<!--|</a>&lt;")
