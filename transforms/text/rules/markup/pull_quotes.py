"""Pull quotes: words of the story that are shown once more, in large type."""

import re
from itertools import islice

from newsmill.transforms.text.rules.markup.tree import (
    Element,
    Tree,
    cue_of,
    labelled,
    size_of,
    text_of,
)
from newsmill.transforms.text.rules.rule import Rule

# Each part of each quote costs a search of the whole story.
_MOST_QUOTES = 30
_MOST_PARTS = 10
_MOST_SIZE = 1000
_LEAST_SIZE = 15
_MOST_SPEAKER_SIZE = 60

_HINT = r"<aside[\s>]|" + labelled(
    "pull[-_]*(?:quote|out)|lift-?out|call-?out|exergue|zitat|quote[-_]*(?:pull|box|highlight)"
    "|(?:highlight|feature|big|large)(?:ed|d)?[-_]*quote"
)
_GAP = re.compile(r"\[[^\[\]]*+\]|…|\.\.\.")
_NO_LETTERS = re.compile(r"[\W_]+")
_SPEAKER = re.compile(r"<(?:cite|footer|figcaption)\b", re.IGNORECASE)


def without_pull_quotes(markup: str) -> str:
    """Remove a pull quote, with its speaker's name, if the rest of the story has its words.

    >>> story = '<p>"No two seas are alike," he said.</p>'
    >>> without_pull_quotes(f"{story}<aside>No two seas are alike.</aside>")
    '<p>"No two seas are alike," he said.</p><aside></aside>'
    """
    tree = Tree(markup)
    found = (each for each in tree.find(_HINT) if _LEAST_SIZE <= size_of(each.text) <= _MOST_SIZE)
    quotes = {each.start for each in islice(found, _MOST_QUOTES)}
    if not quotes:
        return markup
    story = _letters(text_of(tree.without(_HINT, lambda each: each.start in quotes)))
    return tree.without(_HINT, lambda each: each.start in quotes and _repeats(each, story))


def _repeats(quote: Element, story: str) -> bool:
    lines = text_of(_SPEAKER.sub(r"<br>\g<0>", quote.inner)).split("\n")
    last = lines[-1]
    is_name = last.startswith(("-", "–", "—", "―")) or not last.endswith((".", "。", "!", "?"))
    if len(lines) > 1 and is_name and size_of(last) <= _MOST_SPEAKER_SIZE:
        lines.pop()
    parts = [_letters(part) for line in lines for part in _GAP.split(line)]
    if len(parts) > _MOST_PARTS or size_of("".join(parts)) < _LEAST_SIZE:
        return False
    return all(part in story for part in parts)


def _letters(text: str) -> str:
    return _NO_LETTERS.sub("", text).casefold()


RULE = Rule("pull_quote", without_pull_quotes, on="markup", cue=cue_of(_HINT))
