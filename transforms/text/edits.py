"""The record of what the rules changed in a column of articles."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq

from newsmill.transforms.text.fold import fold

# Of a whole page's menus, the start is enough to show.
_MOST_CHARACTERS = 1_000
_SENTENCE = re.compile(r"[^.!?。\n]++[.!?。]*+")
# A sentence that was changed still opens or closes with so many of its characters.
_SAME_END = 4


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
    r"""What one text has and a shorter version of it lacks, in linear time.

    >>> old = "Pier\nAd\nIt is open (Photo: A). Ships come. Click here."
    >>> lost_text(old, "Pier\nIt is open. Ships come.")
    'Ad\n(Photo: A)\nClick here.'
    """
    if old.startswith(new):
        return old[len(new) :].strip()
    gone, added = _differences(old.split("\n"), new.split("\n"))
    if added:
        gone, added = _differences(_sentences(gone), _sentences(added))
    return "\n".join(filter(None, _without_what_stayed(gone, added)))


def _sentences(lines: list[str]) -> list[str]:
    return [each.strip() for each in _SENTENCE.findall("\n".join(lines))]


def _differences(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    """The items of each list that the other lacks, in their order."""
    spare = Counter(old)
    spare.subtract(new)
    gone: list[str] = []
    added: list[str] = []
    for items, found, step in ((old, gone, 1), (new, added, -1)):
        for item in items:
            if spare[item] * step > 0:
                spare[item] -= step
                found.append(item)
    return gone, added


def _without_what_stayed(gone: list[str], added: list[str]) -> Iterator[str]:
    later = iter(added)
    rest = next(later, None)
    for sentence in gone:
        if rest and (sentence.startswith(rest[:_SAME_END]) or sentence.endswith(rest[-_SAME_END:])):
            start = _shared_start(sentence, rest)
            end = _shared_start(sentence[start:][::-1], rest[start:][::-1])
            sentence, rest = sentence[start : len(sentence) - end], next(later, None)
        yield sentence.strip()


def _shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one, other)))
