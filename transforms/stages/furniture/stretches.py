"""The stretches of segments that known keys cover enough of to make a passage."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from newsmill.transforms.base.columns.compiled import Integers
from newsmill.transforms.base.columns.texts import Flags
from newsmill.transforms.stages.furniture import wording
from newsmill.transforms.stages.furniture.words import Span, Words

# All of these count words. A block of this size is no mere phrase.
LARGE_BLOCK = 25
_SLOTS = 6
_SHORTEST_PART = 5

# Before a word that starts something new: a space, a sign around a note, or just its capital.
_JOINT = re.compile(r"[^,;、，\w]*[\s©※■▼【】][^,;、，\w]*(?![a-zß-ÿぁ-ゖ])\w|[.!?] |[A-ZÀ-Ý]")
_UNFINISHED = re.compile(
    r"(?: (?:and|the|of|with|for|to|by|in|und|de[rnm]?|die|das|von|mit|et|l[ae]s?|du|des|avec)"
    r"|[、はがをのに][A-Za-z ]+)\Z"
)
# These end a Japanese sentence, with or without its full stop.
_POLITE_ENDS = ("ます", "です", "ません", "ください")
_SYMBOLS = re.compile(r"\s+|(?<=\w)(?=[^\w\s.!?:…\"”’)\]])")


class Stretches(NamedTuple):
    """Stretches as columns, in their order: their words, their keys' hits, and their bytes."""

    segment: Integers
    first: Integers
    last: Integers
    first_hit: Integers
    last_hit: Integers
    start: Integers
    end: Integers
    slots: dict[int, list[Span]]  # of the templates, by their first word


def find_stretches(
    words: Words, hits: Integers, with_slots: Flags, titles: Sequence[str]
) -> Stretches:
    """Whole segments, templates and parts of segments. The arguments are `find_passages`'s."""
    if not len(hits):
        return Stretches(hits, hits, hits, hits, hits, hits, hits, {})
    # A run has the words that keys cover without a gap, and those keys' positions among the hits.
    of_hit = words.segments_of(hits)
    reaches = hits + words.grams[of_hit]
    opens = np.flatnonzero(np.append(True, (hits[1:] > reaches[:-1]) | (np.diff(of_hit) > 0)))
    closes = np.append(opens[1:], len(hits))
    runs = np.column_stack([of_hit[opens], hits[opens], reaches[closes - 1], opens, closes])

    starts = np.flatnonzero(np.diff(runs[:, 0], prepend=-1))
    ends, numbers = np.append(starts[1:], len(runs)), runs[starts, 0]
    firsts, lasts = words.firsts[numbers], words.firsts[numbers + 1]
    lead, trail = runs[starts, 1] - firsts, lasts - runs[ends - 1, 2]
    is_whole = (ends - starts == 1) & (lead <= 1) & (trail <= 1)
    covered = np.add.reduceat(runs[:, 2] - runs[:, 1], starts)
    has_slots = np.logical_or.reduceat(with_slots, opens[starts])
    is_enough = (covered >= _SHORTEST_PART) | (covered >= lasts - firsts - 2)
    is_enough |= has_slots & ((lead == 0) | (trail == 0) | (covered >= lasts - firsts - _SLOTS))

    # Marks are not fixed, so the runs have all fixed words that the slots do not.
    fixed = np.add.reduceat(words.count_fixed(runs[:, 1], runs[:, 2]), starts)
    rows, slots = words.rows_of(numbers), {}
    tried = np.flatnonzero(is_enough & ~is_whole & has_slots & (fixed >= 2))
    columns = (each[tried].tolist() for each in (firsts, lasts, starts, ends, fixed, rows))
    for at, first, last, start, end, n_fixed, row in zip(tried.tolist(), *columns, strict=True):
        between = _slots_between(first, last, runs[start:end, 1:3].tolist())
        if _may_be_slots(words, between, n_fixed, titles[row]):
            slots[first], is_whole[at] = between, True

    places = np.asarray(words.starts)[firsts], np.asarray(words.ends)[lasts - 1]
    wholes = np.column_stack([numbers, firsts, lasts, opens[starts], closes[ends - 1], *places])
    parts = list(_parts(words, runs[np.repeat(is_enough & ~is_whole, ends - starts)]))
    found = np.vstack(
        [wholes[is_enough & is_whole], np.array(parts, np.int64).reshape(-1, wholes.shape[1])]
    )
    segment, *others = found[found[:, 1].argsort()].T
    return Stretches._make([segment, *others, slots])


def _parts(words: Words, runs: Integers) -> Iterator[tuple[int, ...]]:
    """Those runs that stand apart from the rest of their segment, as rows of `Stretches`."""
    opening, closing = words.firsts[runs[:, 0]], words.firsts[runs[:, 0] + 1]
    runs[:, 1] -= runs[:, 1] == opening + 1
    runs[:, 2] += runs[:, 2] == closing - 1
    long = np.column_stack([opening, closing, runs])[runs[:, 2] - runs[:, 1] >= _SHORTEST_PART]
    for *whole, segment, first, last, first_hit, last_hit in long.tolist():
        is_large = last - first > LARGE_BLOCK
        start, opens = _cut(words, whole, first, side=1)
        if opens or is_large:
            end, closes = _cut(words, whole, last, side=0)
            if closes or is_large:
                yield segment, first, last, first_hit, last_hit, start, end


def _slots_between(first: int, last: int, runs: list[list[int]]) -> list[Span]:
    """The words of a segment that no run covers, its marks aside."""
    slots, at = [], first + 1
    for start, end in runs:
        if at < start:
            slots.append(Span(at, start))
        at = end
    return [*slots, Span(at, last - 1)] if at < last - 1 else slots


def _may_be_slots(words: Words, slots: list[Span], fixed: int, title: str) -> bool:
    varying = sum(end - start for start, end in slots)
    texts = [words.text(words.starts[start], words.ends[end - 1]) for start, end in slots]
    if len(texts) == 1 and _is_the_title(texts[0], title):
        return True
    return varying <= max(fixed, min(_SLOTS, 2 * fixed)) and wording.is_a_value(" ".join(texts))


def _is_the_title(text: str, title: str) -> bool:
    """Whether some words are most of the title, or all of it and little else."""
    shorter, longer = sorted((text, title.strip(".!?。")), key=len)
    return len(longer) < 2 * len(shorter) and shorter in longer


def _cut(words: Words, whole: list[int], word: int, side: int) -> tuple[int, bool]:
    """The byte at which to cut before a word, and whether something new seems to start there.

    Of a space at the cut, `side` 0 gives the start and 1 the end.
    """
    if word in whole:
        return words.starts[word - (word == whole[1])], True
    start, end = words.ends[word - 1], words.starts[word]
    between = words.text(start, end)
    space = _SYMBOLS.search(f"a{between}")
    kept = between[: space.span()[side] - 1] if space else between
    is_joint = bool(_JOINT.match(words.text(start, words.ends[word])))
    if not side:
        ending = words.data[max(0, start - 40) : start].decode(errors="ignore")
        is_joint = ending.endswith(_POLITE_ENDS) or (is_joint and not _UNFINISHED.search(ending))
    return start + len(kept.encode()), is_joint
