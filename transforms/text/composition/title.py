"""Putting the title before the body, unless the body says it already."""

import re
from typing import Any, TypeVar

from newsmill.transforms.text.composition.comparison import (
    comparable,
    ends_a_word,
    is_distinctive,
    longest_spelling,
    says,
    without_full_stop,
)
from newsmill.transforms.text.composition.cuts import without_cut_mark
from newsmill.transforms.text.composition.sentences import split_sentences

_FIRST_LINES = 3
_OPENING_CHARS = 320
# A shorter title within a sentence is a name or a subject, and no repetition.
_QUOTED_TITLE_CHARS = 30
# A body that has neither end of the title in its opening needs no closer look.
_PROBE_CHARS = 12
SITE_NAME_CUE = "[|｜]"
_SITE_NAME = re.compile(r" \| | ?｜")

# A number, or an array of them.
Count = TypeVar("Count", int, Any)


def without_site_name(title: str) -> str:
    """Remove the site's name, which aggregators add to a title.

    >>> without_site_name("The pier reopens | Town Notes")
    'The pier reopens'
    """
    return _SITE_NAME.split(title, maxsplit=1)[0] if "|" in title or "｜" in title else title


def without_title_before_excerpt(description: str, title: str, content: str) -> str:
    """Remove the title from a description that is the title and then the content's start.

    >>> without_title_before_excerpt("Pier - It reop…", "Pier", "It reopened.")
    'It reop…'
    """
    if not title or not description.startswith(title):
        return description
    rest = description[len(title) :].lstrip(" \n:|-–—")
    excerpt = comparable(without_cut_mark(next(split_sentences(rest), "").rstrip()))
    opening = comparable(content[: longest_spelling(description)])
    return rest if opening.startswith(excerpt) and (excerpt or not rest) else description


def opening_chars(title_chars: Count) -> Count:
    """How much of a body is searched for its title."""
    return 2 * title_chars + _OPENING_CHARS


def may_repeat(title: str, opening: str, may_have_headline: bool) -> bool:
    """Whether a body's opening may repeat the title. If not, `with_title` leaves out nothing.

    Both must be in `comparable` form, and the title must not be cut off.
    """
    if may_have_headline and (title[:_PROBE_CHARS] in opening or title[-_PROBE_CHARS:] in opening):
        return True
    uncut = opening.partition("..")[0].partition("・・")[0].rstrip("[(\ufffd.。")
    return title in opening or uncut in title


def with_title(title: str, sections: list[str]) -> list[str]:
    r"""The title and the sections of the body, with the title said once.

    >>> with_title("Pier reopens", ["A summary.", "Harbour\nPIER REOPENS\nIt took a year."])
    ['Pier reopens', 'A summary.', 'Harbour\nIt took a year.']
    """
    if not title or not sections:
        return [title] if title else sections
    folded = comparable(title)
    sections = [section for section in sections if not says(title, folded, section)]
    uncut = without_cut_mark(title)
    key = folded if uncut == title else comparable(uncut)
    reach, is_cut = opening_chars(len(title)), uncut != title
    kept: list[str] = []
    is_said = False
    for section in sections:
        opening = comparable(head := section[:reach])
        if not kept and opening.startswith(key) and _opening_says(head, opening, key, is_cut):
            is_said = True
        elif key[:_PROBE_CHARS] in opening or key[-_PROBE_CHARS:] in opening:
            section = _without_headline(section, title, folded)
            if not (is_said or kept):
                opening = opening if section[:reach] == head else comparable(section[:reach])
                is_said = _opening_says(section[:reach], opening, key, is_cut)
        if section:
            kept.append(section)
    return kept if is_said else [title, *kept]


def _without_headline(section: str, title: str, folded: str) -> str:
    """Remove one of the first lines if it is the title, or most of it."""
    lines = section.split("\n", 2 * _FIRST_LINES)
    filled = [index for index, line in enumerate(lines[: 2 * _FIRST_LINES]) if line]
    for index in filled[:_FIRST_LINES]:
        if len(lines[index]) <= longest_spelling(title):
            line = comparable(lines[index])
            most = is_distinctive(line) and 2 * len(line) > len(folded)
            if line == folded or (most and without_full_stop(line) in folded):
                after = "\n".join(lines[index + 1 :]).lstrip("\n")
                return "\n".join([*lines[:index], after]).rstrip()
    # Where a collector joined the lines, a space after Japanese still shows the headline's end.
    headline = without_site_name(title)
    if headline != title and headline[-1:] >= "\u3041" and is_distinctive(headline):
        return section.removeprefix(headline + " ")
    return section


def _opening_says(head: str, opening: str, key: str, is_cut: bool) -> bool:
    """Whether the start of a section, whose comparable form is `opening`, has the title."""
    start = opening.find(key) if key else -1
    if start < 0 or (start > 0 and len(key) < _QUOTED_TITLE_CHARS):
        return False
    return (is_cut and is_distinctive(key)) or ends_a_word(head, opening, start + len(key))
