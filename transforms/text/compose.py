"""One text from title, description and content, with no field said twice."""

import re
from itertools import accumulate
from typing import NamedTuple

from newsmill.transforms.text.endings import without_cut_mark, without_footer
from newsmill.transforms.text.field import clean_field
from newsmill.transforms.text.fold import fold, fold_letters
from newsmill.transforms.text.markup import has_markup

# Raise this when any text rule changes its result.
VERSION = 1

# Fewer UTF-8 bytes than this can stand inside other words by chance.
_DISTINCTIVE_BYTES = 24
_TYPOGRAPHY = list(zip("‘’‚“”„«»–—", "'''" + '"""""' + "--", strict=True))
_WORD = re.compile(r"\w+")
# Letters and digits of the scripts that put spaces between words.
_INSIDE_A_WORD = re.compile(r"[^\W\u0e00-\u0eff\u2e80-\U0010ffff]{2}")


class Cleaned(NamedTuple):
    """`fields` are the three raw fields as plain text, before anything is left out of them."""

    title: str
    text: str
    fields: tuple[str, str, str]
    had_markup: bool


def clean_article(title: str, description: str, content: str) -> Cleaned:
    r"""The clean title and the whole text, from the three raw fields.

    >>> clean_article("朝市が復活", "五年ぶりに開か…", "<p>五年ぶりに開かれた。</p>").text
    '朝市が復活\n五年ぶりに開かれた。'
    """
    had_markup = any(map(has_markup, (title, description, content)))
    plain = {raw: clean_field(raw) for raw in {title, description, content}}
    title, description, content = plain[title], plain[description], plain[content]
    bodies = [body and without_footer(body, title) for body in (description, content)]
    return Cleaned(title, compose(title, *bodies), (title, description, content), had_markup)


def compose(title: str, description: str, content: str) -> str:
    r"""Join clean fields by line breaks, leaving out those that another already says.

    >>> compose("Bridge reopens", "", "Bridge reopens after repairs.")
    'Bridge reopens after repairs.'
    >>> compose("Art", "A summary.", "Artists met.")
    'Art\nA summary.\nArtists met.'
    """
    if description and content:
        if _says(content, description) or _is_titled_excerpt(description, title, content):
            description = ""
        elif _says(description, content):
            content = ""
    parts = [part for part in (description, content) if part and not _says(title, part)]
    if title and not (parts and _opens_with(parts[0], title)):
        parts.insert(0, title)
    return "\n".join(parts)


def _is_titled_excerpt(description: str, title: str, content: str) -> bool:
    if not title or not description.startswith(title):
        return False
    excerpt = _comparable(without_cut_mark(description[len(title) :].lstrip(" \n:|-–—")))
    return _comparable(content[: _longest_spelling(description)]).startswith(excerpt)


def _says(whole: str, part: str) -> bool:
    if len(part) > _longest_spelling(whole):
        return False
    part = without_cut_mark(part)
    if whole.startswith(part):
        return True
    folded_whole, folded_part = _comparable(whole), _comparable(part)
    if _is_distinctive(folded_part):
        # Some feeds end an excerpt with a full stop wherever they cut it.
        return folded_part.removesuffix(".").removesuffix("。") in folded_whole
    position = folded_whole.find(folded_part)
    return position == 0 or (position > 0 and _spaced_words(part) in _spaced_words(whole))


def _longest_spelling(text: str) -> int:
    """Spacing and width can make a text longer, though not several times as long."""
    return 2 * len(text) + 20


def _is_distinctive(folded: str) -> bool:
    return len(folded.encode()) >= _DISTINCTIVE_BYTES


def _opens_with(body: str, title: str) -> bool:
    uncut = without_cut_mark(title)
    opening = _comparable(uncut)
    head = body[: _longest_spelling(title)]
    folded = _comparable(head)
    if not opening or not folded.startswith(opening):
        return False
    end = len(opening)
    if (uncut != title and _is_distinctive(opening)) or not _INSIDE_A_WORD.match(folded, end - 1):
        return True
    return end in accumulate(map(len, fold_letters(head).split()))


def _comparable(text: str) -> str:
    """Blogs set quotation marks and dashes in one field and not in the other."""
    folded = fold(text)
    if not folded.isascii():
        for typeset, typed in _TYPOGRAPHY:
            folded = folded.replace(typeset, typed)
    return folded


def _spaced_words(text: str) -> str:
    return f" {' '.join(_WORD.findall(fold_letters(text)))} "
