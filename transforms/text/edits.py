"""The record of what the rules changed in a column of articles."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

from newsmill.transforms.text.fold import fold

# Of a whole page's menus, the start is enough to show.
_MOST_CHARACTERS = 1_000
# Aligning two texts takes quadratic time.
_MOST_TOKENS = 600
_TOKEN = re.compile(r"\w+|.", re.DOTALL)


class Edits:
    """By rule and row: `counts` of the characters lost, and the lost `passages` themselves."""

    def __init__(self, keep: Sequence[str] = ()) -> None:
        self.counts: dict[str, Counter[int]] = defaultdict(Counter)
        self.passages: list[tuple[str, int, str]] = []
        self._keep = list(map(fold, keep))

    def accepts(self, rule: str, row: int, old: str, new: str) -> bool:
        """Whether a rule's result is a change that spares what the user keeps. Records it if so."""
        if new == old or any(fold(new).count(kept) < fold(old).count(kept) for kept in self._keep):
            return False
        self.record(rule, row, old, new)
        return True

    def record(self, rule: str, row: int, old: str, new: str) -> None:
        self.counts[rule][row] += len(old) - len(new)
        if len(new) < len(old) and (lost := lost_text(old, new)):
            shown = lost[:_MOST_CHARACTERS] + "…" * (len(lost) > _MOST_CHARACTERS)
            self.passages.append((rule, row, shown))


def lost_text(old: str, new: str) -> str:
    r"""What one text has and a shorter version of it lacks.

    >>> old = "Pier\nAd\nIt is open (Photo: A). Ships come."
    >>> lost_text(old, "Pier\nIt is open. Ships come.")
    'Ad\n(Photo: A)'
    """
    if old.startswith(new):
        return old[len(new) :].strip()
    gone, added = ("\n".join(lines) for lines in _differences(old.split("\n"), new.split("\n")))
    if not added:
        return gone.strip()
    before, after = map(_TOKEN.findall, _without_shared_words(gone, added))
    start = shared_start(before, after)
    end = shared_start(before[start:][::-1], after[start:][::-1])
    before, after = (each[start : len(each) - end] for each in (before, after))
    if not after:
        return "".join(before[:_MOST_TOKENS]).strip()
    matcher = SequenceMatcher(None, before[:_MOST_TOKENS], after[:_MOST_TOKENS])
    steps = matcher.get_opcodes()[: -1 if len(after) > _MOST_TOKENS else None]
    lost = ("".join(before[start:end]).strip() for kind, start, end, *_ in steps if kind != "equal")
    return "\n".join(filter(None, lost))


def _without_shared_words(one: str, other: str) -> tuple[str, str]:
    """Two texts without most of what both open and end with, which is often kilobytes.

    >>> _without_shared_words("It is open (Photo) to all ships.", "It is open to all ships.")
    ('(Photo) to', 'to')
    """
    sizes = range(1, min(len(one), len(other)) + 1)
    same = bisect(sizes, False, key=lambda size: not one.startswith(other[:size]))
    ending = bisect(sizes[: len(sizes) - same], False, key=lambda n: not one.endswith(other[-n:]))
    start, space = one.rfind(" ", 0, same) + 1, one.find(" ", len(one) - ending)
    end = space - len(one) if space >= 0 else None
    return one[start:end], other[start:end]


def _differences(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    """The items of each list that the other lacks, in their order."""
    before, after = Counter(old), Counter(new)
    spare = {item: before[item] - after[item] for item, _ in before.items() ^ after.items()}
    gone: list[str] = []
    added: list[str] = []
    for items, found, step in ((old, gone, 1), (new, added, -1)):
        for item in filter(spare.__contains__, items):
            if spare[item] * step > 0:
                spare[item] -= step
                found.append(item)
    return gone, added


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many items two sequences open with alike."""
    return sum(takewhile(bool, map(eq, one, other)))
