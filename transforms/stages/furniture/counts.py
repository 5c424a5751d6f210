"""In how many stories of a sample each run of words stands."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from newsmill.transforms.base.columns.compiled import Integers
from newsmill.transforms.stages.furniture.key_set import KeySet
from newsmill.transforms.stages.furniture.passages import Passage, Span
from newsmill.transforms.stages.furniture.words import Words

_ROW_BITS = np.uint64(16)
# A key at the end of a run has reached into the story if it has less of its neighbour's count.
_FRINGE_SHARE, _FRINGE_KEYS = 0.7, 3


class Counts:
    """The keys that stand in `least` stories or more. They go by their position in `stories`."""

    def __init__(self, words: Words, least: float) -> None:
        self._words = words
        at = np.flatnonzero(words.keys)
        keys = words.keys[at] >> _ROW_BITS
        # With the row in its lowest bits, one sort shows each key's distinct stories.
        pairs = np.sort(keys << _ROW_BITS | words.rows[at].astype(np.uint64))
        once = pairs[np.diff(pairs, prepend=~pairs[:1]) > 0] >> _ROW_BITS
        opens = np.flatnonzero(np.diff(once, prepend=~once[:1]))
        stories = np.diff(opens, append=len(once))
        frequent, self.stories = once[opens[stories >= least]], stories[stories >= least]
        at = KeySet(frequent << _ROW_BITS).may_hold(words.keys)
        places = frequent.searchsorted(keys := words.keys[at] >> _ROW_BITS)
        is_frequent = np.append(frequent, np.uint64(0))[places] == keys
        self._hits, self._keys = at[is_frequent], places[is_frequent]
        self.rows_with = cache(self._rows_with)

    def without_fringes(self) -> Integers:
        """The words at which a frequent key starts, less those that reach out of a passage.

        After a menu, enough stories may open with "The" to make that word seem a part of it.
        """
        hits, counts = self._hits, self.stories[self._keys]
        is_next = np.diff(hits) == 1
        closes = np.flatnonzero(~np.append(is_next, False)[: len(hits)])
        opens = np.append(0, closes + 1)[:-1]
        segments = self._words.segments_of(hits)
        is_first = hits == self._words.firsts[segments]
        is_last = hits + self._words.grams[segments] == self._words.firsts[segments + 1]
        stays = np.ones(len(hits), np.bool_)
        for ends, inward, is_mark in ((opens, 1, is_first), (closes, -1, is_last)):
            for depth in range(1, _FRINGE_KEYS + 1):
                outer = ends[~is_mark[ends] & (closes - opens >= depth)]
                inner = outer + inward * depth
                outer = outer[counts[inner - inward] < _FRINGE_SHARE * counts[inner]]
                for step in range(depth):
                    stays[outer + inward * step] = False
        self._kept, self._kept_keys = hits[stays], self._keys[stays]
        return self._kept

    def keys_in(self, span: Span) -> Integers:
        start, end = self._kept.searchsorted(span)
        return self._kept_keys[start:end]

    def stories_with(self, keys: Sequence[Integers], rows: Sequence[int]) -> Integers:
        """For each key, in how many of these rows it is listed."""
        pairs = np.concatenate([self._keys[:0], *keys]) << 16 | np.repeat(
            np.array(rows, np.int64), list(map(len, keys))
        )
        return np.bincount(np.unique(pairs) >> 16, minlength=len(self.stories))

    def varies(self, passage: Passage) -> bool:
        """Whether most stories have other numbers in this passage."""
        if not any(map(str.isdigit, passage.text)):
            return False
        stories = self.stories[self.keys_in(passage.words)].min()
        return bool(2 * self._words.data.count(passage.text.encode()) < stories)

    def _rows_with(self, key: int) -> Integers:
        return np.unique(self._words.rows[self._hits[self._keys == key]])
