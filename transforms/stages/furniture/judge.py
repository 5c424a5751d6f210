"""Telling furniture from the other things that a site's stories repeat.

Stories share phrases, quotations, headings and paragraphs of background. So each occurrence of a
frequent passage gets a vote, by its place and its wording, and a passage is furniture if most of
its stories vote for it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from newsmill.transforms.base.columns.compiled import Integers
from newsmill.transforms.settings.corpus import BoilerplateSettings
from newsmill.transforms.stages.furniture import wording
from newsmill.transforms.stages.furniture.counts import Counts
from newsmill.transforms.stages.furniture.entries import Entry, Place, as_listed
from newsmill.transforms.stages.furniture.passages import LONG, Form, Passage, find_passages
from newsmill.transforms.stages.furniture.topics import Topics
from newsmill.transforms.stages.furniture.words import Words

# With a site's own wording, this part of `min_share` is enough.
_WORDED = 0.2
_MAJORITY = 0.6
# What so many of the stories share is furniture wherever it stands.
_PERVASIVE = 0.4
# In words: a block that is no mere phrase, and the least that counts as a story.
_LARGE_BLOCK = 25
_STORY = 25
# So much repeated text, with next to nothing beside it, is one story under many titles.
_STORY_BYTES, _STORY_SHARE = 600, 0.9
CODE = re.compile(r"\s|[\])};,]+\Z|.*[{;]\Z")


class Vote(NamedTuple):
    """An occurrence that looks like furniture. `keys` are positions in the counts."""

    passage: Passage
    keys: Integers
    place: Place
    is_worded: bool


@dataclass(frozen=True)
class _Block:
    """What the passages of a block have in common."""

    size: int
    is_worded: bool
    is_the_story: bool
    has_story_beside: bool


def judge_passages(
    words: Words, titles: Sequence[str], settings: BoilerplateSettings
) -> list[Entry]:
    """The furniture of some stories of one feed or site."""
    counts = Counts(words, settings.least(len(titles), _WORDED))
    judge = _Judge(words, counts, len(titles), settings.least(len(titles)))
    hits = counts.without_fringes()
    found = find_passages(words, hits, np.ones(len(hits), np.bool_), titles)
    votes = [vote for blocks in found for vote in judge.votes(blocks)]
    topics = Topics(words, titles, counts)
    votes = [v for v in votes if v.is_worded or not topics.is_topical(v.passage, v.keys)]
    return list(_elected(words, counts, votes))


def is_the_story(repeated_bytes: int, all_bytes: int) -> bool:
    return repeated_bytes > max(_STORY_BYTES, _STORY_SHARE * all_bytes)


class _Judge:
    def __init__(self, words: Words, counts: Counts, n_stories: int, least: float) -> None:
        self._words, self._counts, self._n_stories, self._least = words, counts, n_stories, least
        self._is_worded = cache(wording.is_a_sites_own)

    def votes(self, blocks: list[list[Passage]]) -> Iterator[Vote]:
        words, row = self._words, blocks[0][0].row
        repeats = Counter(passage.text for block in blocks for passage in block)
        first, last = words.words_before[words.firsts[words.first_segments[row : row + 2]]]
        own = last - first - sum(passage.size for block in blocks for passage in block)
        n_bytes = words.bounds[row + 1] - words.bounds[row]
        for passages in blocks:
            worded = [self._is_worded(each.text, each.is_label) for each in passages]
            block = _Block(
                sum(each.size for each in passages),
                any(worded),
                is_the_story(passages[-1].end - passages[0].start, n_bytes),
                own >= _STORY,
            )
            for passage, is_worded in zip(passages, worded, strict=True):
                keys = self._counts.keys_in(passage.words)
                if place := self._place(passage, block, keys, is_worded, repeats[passage.text]):
                    yield Vote(passage, keys, place, is_worded or block.is_worded)

    def _place(
        self, passage: Passage, block: _Block, keys: Integers, is_worded: bool, repeats: int
    ) -> Place | None:
        """Where to remove a passage, if this occurrence of it looks like furniture."""
        stories = self._counts.stories[keys].min()
        at_edge = passage.at_start or passage.at_end
        in_large_block = block.size >= _LARGE_BLOCK and (at_edge or block.is_worded)
        if self._is_code(passage) or (passage.is_continued and not in_large_block):
            return None
        if not in_large_block and self._is_quoted(passage):
            return None
        if is_worded:
            return Place.ANYWHERE
        is_pervasive = stories >= _PERVASIVE * self._n_stories
        if passage.is_label:
            return _place_of_label(passage, in_large_block, is_pervasive and repeats > 1)
        if not block.is_worded and (stories < self._least or block.is_the_story):
            return None
        if passage.form is Form.PART and not (in_large_block or is_pervasive):
            return None
        # A story may be a template itself, as the weather is.
        varies = passage.form is Form.TEMPLATE or self._counts.varies(passage)
        if varies and not (block.is_worded or (block.has_story_beside and at_edge)):
            return None
        if passage.at_end and not passage.at_start:
            return Place.END
        if is_pervasive or (passage.size >= LONG and (at_edge or block.is_worded)):
            return Place.ANYWHERE
        return Place.EDGE if at_edge or block.is_worded else None

    def _is_code(self, passage: Passage) -> bool:
        is_indented = self._words.data[max(0, passage.start - 2) : passage.start] in (b"  ", b"\n ")
        return is_indented or bool(CODE.match(passage.text))

    def _is_quoted(self, passage: Passage) -> bool:
        start = max(self._words.bounds[passage.row], passage.start - 400)
        before = self._words.data[start : passage.start].rpartition(b"\n")[2]
        return wording.is_quoted(before.decode(errors="ignore"), passage.text)


def _place_of_label(label: Passage, in_large_block: bool, recurs: bool) -> Place | None:
    """A label without a site's wording may be a heading, or a cell of a table."""
    if label.own_words_after and (wording.opens_a_section(label.text) or label.text[-1] in ":："):
        return None
    if label.at_start or (label.at_end and (in_large_block or not label.own_words_after)):
        return Place.EDGE
    # No story has one heading twice.
    stands_alone = label.is_line and label.own_words_after > _STORY and label.text[0].isalpha()
    return Place.ANYWHERE if recurs and stands_alone else None


def _elected(words: Words, counts: Counts, votes: list[Vote]) -> Iterator[Entry]:
    """An entry for each passage that won, unless earlier entries have all of its keys."""
    voters = counts.stories_with([vote.keys for vote in votes], [v.passage.row for v in votes])
    has_won = voters >= _MAJORITY * counts.stories
    alike: dict[bytes, list[Vote]] = defaultdict(list)
    for vote in votes:
        alike[vote.keys.tobytes()].append(vote)
    is_listed = np.zeros_like(has_won)
    for same in sorted(alike.values(), key=len, reverse=True):
        passage, keys, *_ = same[0]
        if has_won[keys].mean() > 0.5 and not is_listed[keys].all():
            is_listed[keys] = True
            [(place, _)] = Counter(vote.place for vote in same).most_common(1)
            yield Entry(as_listed(words, passage), place, int(counts.stories[keys].min()))
