"""Lists of other articles' headlines after a story.

They change from page to page, so what is learnt is that a site has them.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from newsmill.transforms.settings.corpus import BoilerplateSettings
from newsmill.transforms.stages.furniture import wording
from newsmill.transforms.stages.furniture.entries import Entry, Place

ANY_LIST = "⟨headlines after the story⟩"

_MOST_LINES = 200
_PARAGRAPH = 160
# A sentence, or a part of one.
_OF_THE_STORY = re.compile(
    r"[a-zß-ÿ,;)].*\s.*\s|.{20,}[.,、;][\"”’»«“)」）]*$|.*(?:。|[a-z]{4}[.!] [A-Z].*[.!] )"
)
_BULLET = re.compile(r"[-–•・*●■▶►→+]|\d{1,2}[.)] ")
_OF_AN_OWN_LIST = re.compile(rf"{_BULLET.pattern}|.*[:：]$|.{{1,6}}：")
_HEADLINE = re.compile(r"(?:\S+ ){3}\S|(?=.*[ぁ-鿿]).{12}")
# So many stories of a sample must name the title of another.
TITLES_NEEDED = 3


class Line(NamedTuple):
    text: str
    is_furniture: bool


def is_a_headline(line: str) -> bool:
    """Whether a line is long enough to be one."""
    return bool(_HEADLINE.match(line))


def list_length(backwards: Iterable[Line], *, expected: bool) -> int:
    """How many of the last lines are a list of headlines, with the labels and dates among them.

    The lines come last first. Unless the site is known for such lists, one must be announced.

    >>> lines = ["It opens in May, at the latest.", "Related", "Ferry to run at night"]
    >>> list_length([Line(text, text == "Related") for text in lines[::-1]], expected=False)
    2
    """
    tail, before = _tail(backwards)
    # A story announces its own lists, and one without a sentence may be a list itself.
    may_be_own = before is None or before.endswith((":", "："))
    for at, (text, is_furniture) in enumerate(tail):
        if len(text) < 60 and wording.opens_a_list(text) and (is_furniture or expected):
            return len(tail) - at
        may_be_own |= not is_furniture and bool(
            _OF_AN_OWN_LIST.match(text) or not is_a_headline(text)
        )
        if expected and is_furniture:
            rest = [line.text for line in tail[at:] if not line.is_furniture]
            if _headlines(rest) and not _BULLET.match(rest[0]):
                return len(tail) - at
        elif expected and not may_be_own and is_a_headline(text):
            # One line alone may be the story's last, without its full stop.
            rest = [line.text for line in takewhile(lambda each: not each.is_furniture, tail[at:])]
            if len(_headlines(rest)) >= 2:
                return len(tail) - at
    return 0


def judge_lists(
    titles: Sequence[str], texts: Sequence[str], settings: BoilerplateSettings
) -> Iterator[Entry]:
    """An entry if the lists after these stories mostly hold titles of others, or share lines."""
    bodies = [text.rsplit("\n", _MOST_LINES)[1:] for text in texts]
    known = set(titles)
    counts = Counter(line for body in bodies for line in set(body))
    lists = shared = with_titles = 0
    for title, body in zip(titles, bodies, strict=True):
        lines = (Line(text, counts[text] >= settings.min_count) for text in reversed(body) if text)
        tail, _ = _tail(lines)
        found = _headlines([line.text for line in tail if line.text != title])
        if len(found) >= 2:
            has_title = not known.isdisjoint(found)
            lists, with_titles = lists + 1, with_titles + has_title
            shared += has_title or any(1 < counts[line] < settings.min_count for line in found)
    if with_titles >= TITLES_NEEDED and shared >= max(settings.least(len(texts)), lists / 2):
        yield Entry(ANY_LIST, Place.LIST, shared)


def _tail(backwards: Iterable[Line]) -> tuple[list[Line], str | None]:
    """The lines after the story's last sentence, in their order, and the text of the one before."""
    tail: list[Line] = []
    for line in backwards:
        if len(tail) == _MOST_LINES or (not line.is_furniture and _is_of_the_story(line.text)):
            return tail[::-1], line.text
        tail.append(line)
    return tail[::-1], None


def _is_of_the_story(line: str) -> bool:
    return len(line) >= _PARAGRAPH or bool(_OF_THE_STORY.match(line))


def _headlines(lines: Sequence[str]) -> list[str]:
    return list(filter(is_a_headline, lines))
