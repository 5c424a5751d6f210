"""Whether a repeated passage is about the same thing as the stories that hold it.

Furniture has nothing to do with the story beside it. A paragraph of background has: the stories
that repeat it use its words elsewhere too, and the site's other stories do not.
"""

from functools import cached_property

from collections.abc import Sequence
import numpy as np
import pyarrow as pa
from newsmill.transforms.base.columns.texts import TEXT

from newsmill.transforms.base.columns import hashes
from newsmill.transforms.base.columns.compiled import Integers
from newsmill.transforms.stages.furniture.counts import Counts
from newsmill.transforms.stages.furniture.passages import Passage
from newsmill.transforms.stages.furniture.words import Words, split_words

_ROWS = np.uint64(0xFFFF)
# A word is telling if so much more of the passage's stories use it than of the others.
_LEAD = 0.4
_TELLING_WORDS = 2


class Topics:
    def __init__(self, words: Words, titles: Sequence[str], counts: Counts) -> None:
        self._words, self._titles, self._counts = words, titles, counts
        self._known: dict[int, bool] = {}

    def is_topical(self, passage: Passage, keys: Integers) -> bool:
        if passage.is_label:
            return False
        key = int(keys[self._counts.stories[keys].argmin()])
        if key not in self._known:
            self._known[key] = self._is_topical(passage, key)
        return self._known[key]

    def _is_topical(self, passage: Passage, key: int) -> bool:
        holds = np.zeros(len(self._words.bounds) - 1, np.bool_)
        holds[self._counts.rows_with(key)] = True
        holders, others = holds.sum(), (~holds).sum()
        if 4 * others < holders:
            return False
        used = np.unique(self._words.hashes[slice(*passage.words)] & ~_ROWS)
        telling = 0
        for start, end in zip(
            self._uses.searchsorted(used), self._uses.searchsorted(used | _ROWS), strict=True
        ):
            among = holds[self._uses[start:end] & _ROWS]
            share, share_of_others = among.sum() / holders, (~among).sum() / others
            telling += share > max(share_of_others + _LEAD, 2 * share_of_others)
        return telling >= _TELLING_WORDS

    @cached_property
    def _uses(self) -> hashes.Words:
        """Each word that a story uses outside repeated passages, with the row in its lowest bits."""
        words, hits = self._words, self._counts._hits
        titles = split_words(pa.array(self._titles, TEXT))
        steps = np.zeros(len(words.hashes) + 1, np.int8)
        steps[hits] += 1
        steps[hits + words.grams[words.segments_of(hits)]] -= 1
        is_own = np.cumsum(steps[:-1]) == 0
        used = np.concatenate([words.hashes[is_own], titles.hashes])
        rows = np.concatenate([words.rows[is_own], titles.rows])
        pairs = np.sort(used & ~_ROWS | rows.astype(np.uint64))
        return pairs[np.diff(pairs, prepend=~pairs[:1]) > 0]
