"""Whether a repeated passage is about the same thing as the stories that hold it.

Furniture has nothing to do with the story beside it. A paragraph of background has: the stories
that repeat it use its words elsewhere too, and the site's other stories do not.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns import hashes
from newsmill.transforms.base.columns.texts import TEXT
from newsmill.transforms.stages.furniture.counts import ROW_MASK, Counts, distinct_pairs
from newsmill.transforms.stages.furniture.passages import Passage
from newsmill.transforms.stages.furniture.words import Words, split_words

# A word is telling if so much more of the passage's stories use it than of the others.
_LEAD = 0.4
_TELLING_WORDS = 2
# Sentences of one paragraph are so near each other.
_NEAR = 2
# With more holders than this for each other story, there is nothing to compare them with.
_MOST_HOLDERS = 4


class Topics:
    def __init__(self, words: Words, titles: Sequence[str], counts: Counts) -> None:
        self._words, self._titles, self._counts = words, titles, counts

    def is_background(self, passage: Passage, block: Sequence[Passage]) -> bool:
        """Whether it is topical, or stands beside a topical sentence that the same stories have."""
        stories = self._counts.stories
        count = stories[self._rarest(passage)]
        near = (each for each in block if abs(each.segment - passage.segment) <= _NEAR)
        return any(
            self._is_topical(each)
            for each in near
            if each is passage or (each.is_sentence and 2 * stories[self._rarest(each)] > count)
        )

    def _rarest(self, passage: Passage) -> int:
        keys = self._counts.keys_of(passage)
        return int(keys[self._counts.stories[keys].argmin()])

    def _is_topical(self, passage: Passage) -> bool:
        key = self._rarest(passage)
        holds = np.zeros(len(self._titles), np.bool_)
        holds[self._words.rows[self._counts.hits[self._counts.keys == key]]] = True
        holders, others = holds.sum(), (~holds).sum()
        if holders > _MOST_HOLDERS * others:
            return False
        own = np.unique(self._words.hashes[passage.words] & ~ROW_MASK)
        telling = 0
        starts, ends = self._uses.searchsorted([own, own | ROW_MASK])
        for start, end in zip(starts, ends, strict=True):
            among = np.count_nonzero(holds[self._uses[start:end] & ROW_MASK])
            share, share_of_others = among / holders, (end - start - among) / others
            telling += share > max(share_of_others + _LEAD, 2 * share_of_others)
        return telling >= _TELLING_WORDS

    @cached_property
    def _uses(self) -> hashes.Words:
        """The words that each story has in its title, or outside of what is repeated."""
        words, hits = self._words, self._counts.hits
        titles = split_words(pa.array(self._titles, TEXT))
        steps = np.zeros(len(words.hashes) + 1, np.int8)
        steps[hits] += 1
        steps[hits + words.grams[words.segments_of(hits)]] -= 1
        is_own = np.cumsum(steps[:-1], dtype=np.int8) == 0
        return distinct_pairs(
            np.append(words.hashes[is_own], titles.hashes),
            np.append(words.rows[is_own], titles.rows),
        )
