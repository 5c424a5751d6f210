"""In how many stories of a sample each run of words stands."""

import math
from collections.abc import Sequence

import numpy as np

from newsmill.transforms.base.columns import hashes
from newsmill.transforms.base.columns.compiled import Integers
from newsmill.transforms.base.columns.texts import Flags
from newsmill.transforms.stages.furniture.key_set import KeySet
from newsmill.transforms.stages.furniture.passages import Passage
from newsmill.transforms.stages.furniture.words import Words

# The lowest bits of a hash make room for a row, so that one sort groups by both.
ROW_MASK = np.uint64(0xFFFF)
# A key at the end of a run has reached into the story if it has less of its neighbour's count.
_FRINGE_SHARE, _FRINGE_KEYS = 0.7, 3


def distinct_pairs(values: hashes.Words, rows: Integers) -> hashes.Words:
    """Each hash with each of its rows in the bits of `ROW_MASK`, once and in order."""
    pairs: hashes.Words = values & ~ROW_MASK | rows.view(np.uint64)
    pairs.sort()
    return pairs[_are_firsts(pairs)]


class Counts:
    """The keys that stand in `least` stories or more.

    A key goes by its position in `stories`, which has its count. `hits` are the words at which one
    starts, and `keys` says which.
    """

    def __init__(self, words: Words, least: float) -> None:
        once = distinct_pairs(words.keys, words.rows)
        once &= ~ROW_MASK
        # Nearly all keys are in one story, so only those are counted that stand again further on.
        once, step = once[once.searchsorted(np.uint64(1)) :], max(0, math.ceil(least) - 1)
        frequent = once[step:][once[step:] == once[: max(0, len(once) - step)]]
        frequent = frequent[_are_firsts(frequent)]
        self.stories = once.searchsorted(frequent, "right") - once.searchsorted(frequent)

        hits = KeySet(frequent).may_hold(words.keys)
        keys = frequent.searchsorted(found := words.keys[hits] & ~ROW_MASK)
        is_frequent = frequent.take(keys, mode="clip") == found
        hits, keys = hits[is_frequent], keys[is_frequent]
        is_inside = ~_are_fringes(words, hits, self.stories[keys])
        self.hits, self.keys = hits[is_inside], keys[is_inside]

    def keys_of(self, passage: Passage) -> Integers:
        keys: Integers = self.keys[passage.hits]
        return keys

    def stories_with(self, passages: Sequence[Passage]) -> Integers:
        """For each key, the number of stories in which one of these passages has it."""
        rows = np.full(len(self.keys), -1)
        for each in passages:
            rows[each.hits] = each.row
        pairs = np.sort((rows * len(self.stories) + self.keys)[rows >= 0])
        keys = pairs[_are_firsts(pairs)] % len(self.stories)
        return np.bincount(keys, minlength=len(self.stories))


def _are_firsts(ordered: hashes.Words | Integers) -> Flags:
    found = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], found[1:])
    return found


def _are_fringes(words: Words, hits: Integers, counts: Integers) -> Flags:
    """Which hits reach out of a passage.

    After a menu, enough stories may open with "The" to make that word seem a part of it.
    """
    opens = np.flatnonzero(np.diff(hits, prepend=-2) > 1)
    closes = np.flatnonzero(np.diff(hits, append=-1) != 1)
    segments = words.segments_of(hits)
    is_first = hits == words.firsts[segments]
    is_last = hits + words.grams[segments] == words.firsts[segments + 1]
    found = np.zeros(len(hits), np.bool_)
    for ends, inward, is_at_mark in ((opens, 1, is_first), (closes, -1, is_last)):
        for depth in range(1, _FRINGE_KEYS + 1):
            outer = ends[~is_at_mark[ends] & (closes - opens >= depth)]
            inner = outer + inward * depth
            outer = outer[counts[inner - inward] < _FRINGE_SHARE * counts[inner]]
            for step in range(depth):
                found[outer + inward * step] = True
    return found
