"""Telling furniture from the other things that a site's stories repeat.

Stories share phrases, quotations, headings and paragraphs of background. So each occurrence of a
frequent passage may vote for it, by its place and its wording, and the passage is furniture if
most of its stories do.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from newsmill.transforms.base.columns.compiled import Integers
from newsmill.transforms.settings.corpus import BoilerplateSettings
from newsmill.transforms.stages.furniture import wording
from newsmill.transforms.stages.furniture.counts import Counts
from newsmill.transforms.stages.furniture.entries import Entry, Place, as_listed
from newsmill.transforms.stages.furniture.passages import (
    LARGE_BLOCK,
    LONG,
    Form,
    Passage,
    find_passages,
)
from newsmill.transforms.stages.furniture.topics import Topics
from newsmill.transforms.stages.furniture.words import Words

CODE = re.compile(r"\s|[\])};,]+\Z|.*[{;]\Z")

# For a label, or a passage with a site's wording, this part of `min_share` is enough.
_RARE = 0.2
_MAJORITY = 0.6
# What so many of the stories share is furniture wherever it stands.
_PERVASIVE = 0.4
_STORY_WORDS = 25
# So much repeated text, with next to nothing beside it, is one story under many titles.
_STORY_BYTES, _STORY_SHARE = 600, 0.9
_QUOTATION_BYTES = 400
_DIGIT = re.compile(r"\d")


class _Vote(NamedTuple):
    passage: Passage
    place: Place
    is_worded: bool


class _Block(NamedTuple):
    """What the passages of a block have in common."""

    is_large: bool
    is_worded: bool
    is_the_story: bool
    has_story_beside: bool


def is_the_story(repeated_bytes: int, all_bytes: int) -> bool:
    return repeated_bytes > max(_STORY_BYTES, _STORY_SHARE * all_bytes)


def judge_passages(
    words: Words, titles: Sequence[str], settings: BoilerplateSettings
) -> Iterator[Entry]:
    """The furniture in the bodies of one sample. An entry has a key that no earlier one has."""
    counts = Counts(words, settings.least(len(titles), _RARE))
    found = list(find_passages(words, counts.hits, np.ones(len(counts.hits), np.bool_), titles))
    if not found:
        return
    ballot = _Ballot(words, counts, found, len(titles), settings.least(len(titles)))
    alike: dict[bytes, list[_Vote]] = defaultdict(list)
    for blocks in found:
        for vote in ballot.votes(blocks):
            alike[_keys(counts, vote.passage).tobytes()].append(vote)

    voters = [vote.passage for votes in alike.values() for vote in votes]
    backing = counts.stories_with([_keys(counts, p) for p in voters], [p.row for p in voters])
    has_won = backing >= _MAJORITY * counts.stories
    topics = Topics(words, titles, counts)
    as_fixed, as_template = np.zeros_like(has_won), np.zeros_like(has_won)
    for votes in sorted(alike.values(), key=len, reverse=True):
        passage = min((vote.passage for vote in votes), key=lambda each: each.form is Form.PART)
        keys = _keys(counts, passage)
        is_listed = as_template if passage.slots else as_fixed
        if has_won[keys].mean() <= 0.5 or is_listed[keys].all():
            continue
        rarest = keys[counts.stories[keys].argmin()]
        is_worded = 2 * sum(vote.is_worded for vote in votes) > len(votes)
        if is_worded or passage.is_label or not topics.is_topical(passage, rarest):
            is_listed[keys] = as_fixed[keys] = True
            [(place, _)] = Counter(vote.place for vote in votes).most_common(1)
            yield Entry(as_listed(words, passage), place, int(np.median(counts.stories[keys])))


def _keys(counts: Counts, passage: Passage) -> Integers:
    return counts.keys[passage.hits.start : passage.hits.end]


class _Ballot:
    def __init__(
        self,
        words: Words,
        counts: Counts,
        found: list[list[list[Passage]]],
        n_stories: int,
        least: float,
    ) -> None:
        self._words, self._n_stories, self._least = words, n_stories, least
        self._stories: list[int] = counts.stories[counts.keys].tolist()
        self._spellings = Counter(p.text for blocks in found for block in blocks for p in block)
        self._is_worded = cache(wording.is_a_sites_own)

    def votes(self, blocks: list[list[Passage]]) -> Iterator[_Vote]:
        """The votes of one story."""
        words, row = self._words, blocks[0][0].row
        texts = Counter(passage.text for block in blocks for passage in block)
        own = words.count(*words.in_row(row)) - sum(p.size for block in blocks for p in block)
        n_bytes = words.bounds[row + 1] - words.bounds[row]
        for passages in blocks:
            worded = [self._is_worded(each.text, each.is_label) for each in passages]
            block = _Block(
                sum(each.size for each in passages) >= LARGE_BLOCK,
                any(worded),
                is_the_story(passages[-1].end - passages[0].start, n_bytes),
                own >= _STORY_WORDS,
            )
            places = []
            for passage, is_worded in zip(passages, worded, strict=True):
                place = self._place(passage, block, is_worded, texts[passage.text] > 1)
                places.append(
                    place if place and not self._is_in_the_story(passage, block) else None
                )
            for at, passage in enumerate(passages):
                if place := places[at] or _place_between(passages, places, at):
                    yield _Vote(passage, place, block.is_worded)

    def _place(
        self, passage: Passage, block: _Block, is_worded: bool, recurs: bool
    ) -> Place | None:
        """Where to remove a passage, if this occurrence of it looks like furniture."""
        if is_worded and (block.is_large or not passage.is_torn):
            return Place.ANYWHERE
        if passage.own_words_after and passage.text.endswith((":", "：")):
            return None
        stories = min(self._stories[slice(*passage.hits)])
        is_pervasive = stories >= _PERVASIVE * self._n_stories
        if passage.is_label:
            return _place_of_label(passage, block, recurs and is_pervasive)
        if not block.is_worded and (stories < self._least or block.is_the_story):
            return None
        is_apart = passage.at_start or passage.at_end or block.is_worded
        is_a_stamp = is_pervasive and not passage.is_torn
        if passage.form is Form.PART and not (is_a_stamp or (is_apart and block.is_large)):
            return None
        # A story may be a template itself, as the weather is.
        varies = passage.form is Form.TEMPLATE or (
            _DIGIT.search(passage.text) and 2 * self._spellings[passage.text] < stories
        )
        is_a_note = (
            is_apart and block.has_story_beside and (is_pervasive or not passage.is_sentence)
        )
        if varies and not (block.is_worded or is_a_note):
            return None
        if passage.at_end and not passage.at_start:
            return Place.END
        is_apart = is_apart or (passage.is_line and wording.is_personal(passage.text))
        if is_pervasive or (is_apart and passage.size >= LONG):
            return Place.ANYWHERE
        return Place.EDGE if is_apart else None

    def _is_in_the_story(self, passage: Passage, block: _Block) -> bool:
        """Whether it is code, a link inside a sentence, or speech."""
        start = max(self._words.bounds[passage.row], passage.start - _QUOTATION_BYTES)
        before = self._words.data[start : passage.start].rpartition(b"\n")[2]
        if before.isspace() or CODE.match(passage.text):
            return True
        if block.is_large and (block.is_worded or passage.form is Form.PART):
            return False
        return passage.is_continued or wording.is_speech(
            before.decode(errors="ignore"), passage.text
        )


def _place_between(block: list[Passage], places: list[Place | None], at: int) -> Place | None:
    """What stands right between two pieces of furniture is furniture too."""
    if not 0 < at < len(block) - 1 or block[at - 1].own_words_after or block[at].own_words_after:
        return None
    return Place.EDGE if places[at - 1] and places[at + 1] else None


def _place_of_label(label: Passage, block: _Block, recurs: bool) -> Place | None:
    """A label without a site's wording may be a heading, or a cell of a table."""
    if wording.opens_a_section(label.text):
        return None
    if not label.own_words_after:
        return Place.EDGE if label.at_start or label.at_end or block.is_worded else None
    if label.at_start or (label.at_end and block.is_large):
        return Place.EDGE
    # No story has one heading twice.
    stands_alone = label.is_line and label.own_words_after > _STORY_WORDS
    return Place.ANYWHERE if recurs and stands_alone and label.text[0].isalpha() else None
