"""Whether one occurrence of a frequent passage looks like furniture, by its place and wording."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from newsmill.transforms.stages.furniture import wording
from newsmill.transforms.stages.furniture.entries import Place
from newsmill.transforms.stages.furniture.passages import LONG, Form, Passage
from newsmill.transforms.stages.furniture.stretches import LARGE_BLOCK
from newsmill.transforms.stages.furniture.words import Words

# What so many of the stories share is furniture wherever it stands. A sentence that could be a
# stock phrase of news needs more.
_PERVASIVE, _UNIVERSAL = 0.4, 0.6
_STOCK_WORDS = 12
_STORY_WORDS = 25
# So much repeated text, with next to nothing beside it, is one story under many titles.
_STORY_BYTES, _SHORT_STORY_BYTES, _STORY_SHARE = 600, 150, 0.9
_QUOTATION_BYTES = 400
_DIGIT = re.compile(r"\d")


class Vote(NamedTuple):
    passage: Passage
    place: Place
    block: "Block"


class Block(NamedTuple):
    """Passages that stand together, and what they have in common."""

    passages: list[Passage]
    is_large: bool
    is_worded: bool
    is_the_story: bool
    is_a_table: bool
    has_story_beside: bool


def is_the_story(repeated_bytes: int, all_bytes: int, least: int = _STORY_BYTES) -> bool:
    return repeated_bytes > max(least, _STORY_SHARE * all_bytes)


class Ballot:
    """The votes in one sample. `stories` has a count for each hit, and `least` is the threshold."""

    def __init__(
        self, words: Words, found: list[list[list[Passage]]], stories: list[int], least: float
    ) -> None:
        self._words, self._stories, self._least = words, stories, least
        self._n_stories = len(words.bounds) - 1
        self._spellings = Counter(p.text for blocks in found for block in blocks for p in block)
        self._sizes = words.count(words.row_firsts[:-1], words.row_firsts[1:]).tolist()
        # A frequent passage is asked about in story after story.
        self._is_worded = cache(wording.is_a_sites_own)
        self._is_code, self._is_personal = cache(wording.is_code), cache(wording.is_personal)
        self._is_speech = cache(wording.is_speech)

    def votes(self, blocks: list[list[Passage]]) -> Iterator[Vote]:
        """The votes of one story."""
        every = [passage for block in blocks for passage in block]
        own_words = self._sizes[every[0].row] - sum(passage.size for passage in every)
        labels = Counter(passage.text for passage in every if passage.is_label)
        # No story has one heading twice. Several labels that recur are speakers.
        recurring = [text for text, count in labels.items() if count > 1]
        for passages in blocks:
            block = self._block(passages, own_words)
            places = [
                place if place and not self._is_in_the_story(passage, block) else None
                for passage in passages
                for place in [self._place(passage, block, recurring == [passage.text])]
            ]
            for at, passage in enumerate(passages):
                if place := places[at] or _place_between(passages, places, at):
                    yield Vote(passage, place, block)

    def _block(self, passages: list[Passage], own_words: int) -> Block:
        first, bounds = passages[0], self._words.bounds
        unworded = [each for each in passages if not self._is_worded(each.text, each.is_label)]
        is_large = sum(each.size for each in passages) >= LARGE_BLOCK
        to_the_reader = is_large and sum(self._is_personal(each.text) for each in passages) > 1
        rows = (each for each in unworded if not each.is_sentence and not each.is_bare)
        repeated = passages[-1].end - first.start
        # A placeholder has nothing beside it. Near copies of a short story differ a little.
        differs = own_words or any(each.slots or each.is_bare for each in passages)
        least = _SHORT_STORY_BYTES if differs else _STORY_BYTES
        return Block(
            passages,
            is_large,
            len(unworded) < len(passages) or (to_the_reader and own_words < _STORY_WORDS),
            is_the_story(repeated, bounds[first.row + 1] - bounds[first.row], least),
            not first.at_start and sum(map(self._has_figures, rows)) > 1,
            own_words >= _STORY_WORDS,
        )

    def _count(self, passage: Passage) -> int:
        return min(self._stories[passage.hits])

    def _has_figures(self, passage: Passage) -> bool:
        """Whether it has numbers that vary from story to story."""
        text = passage.text
        return bool(_DIGIT.search(text)) and 2 * self._spellings[text] < self._count(passage)

    def _place(self, passage: Passage, block: Block, recurs: bool) -> Place | None:
        """Where to remove a passage, if this occurrence of it looks like furniture."""
        if self._is_worded(passage.text, passage.is_label):
            return Place.ANYWHERE
        if self._is_data(passage, block):
            return None
        if passage.own_words_after and passage.text.endswith((":", "：")):
            return None
        share = (count := self._count(passage)) / self._n_stories
        if passage.is_label:
            return _place_of_label(passage, block, recurs and share >= _PERVASIVE)
        if not block.is_worded and (count < self._least or block.is_the_story):
            return None
        return _place_of_prose(passage, block, share)

    def _is_data(self, passage: Passage, block: Block) -> bool:
        """Whether its figures are the news, as in a table or the weather, and no byline's."""
        if passage.is_sentence or passage.form is Form.PART:
            is_in_a_notice = block.is_worded and block.is_large and not passage.slots
            return not is_in_a_notice and passage.size < LARGE_BLOCK and self._has_figures(passage)
        if passage.at_start and (block.is_worded or block.has_story_beside):
            return False
        is_a_row = not passage.is_bare and passage.size < LARGE_BLOCK
        return is_a_row and (block.is_a_table or self._has_figures(passage))

    def _is_in_the_story(self, passage: Passage, block: Block) -> bool:
        """Whether it is code, a link inside a sentence, or speech."""
        start = max(self._words.bounds[passage.row], passage.start - _QUOTATION_BYTES)
        before = self._words.data[start : passage.start].rpartition(b"\n")[2]
        is_a_command = passage.is_line and not passage.is_sentence and passage.text[0].islower()
        if (
            before.isspace()
            or self._is_code(passage.text)
            or (is_a_command and not block.is_worded)
        ):
            return True
        if block.is_large and (block.is_worded or passage.form is Form.PART):
            return False
        return passage.is_continued or self._is_speech(before.decode(errors="ignore"), passage.text)


def _place_of_label(label: Passage, block: Block, recurs: bool) -> Place | None:
    """A label without a site's wording may be a heading."""
    if wording.opens_a_section(label.text):
        return None
    if not label.own_words_after:
        return Place.EDGE if label.at_start or label.at_end or block.is_worded else None
    if label.at_start or (label.at_end and block.is_large):
        return Place.EDGE
    stands_alone = label.is_line and label.own_words_after > _STORY_WORDS
    return Place.ANYWHERE if recurs and stands_alone and label.text[0].isalpha() else None


def _place_of_prose(passage: Passage, block: Block, share: float) -> Place | None:
    is_pervasive = share >= _PERVASIVE
    is_apart = passage.at_start or passage.at_end or block.is_worded
    if passage.form is Form.PART and not (is_pervasive or (is_apart and block.is_large)):
        return None
    if not block.is_worded:
        # A story's own first and last sentences follow formulas too.
        is_a_note = passage.at_end and is_pervasive if passage.is_sentence else is_apart
        if passage.form is Form.TEMPLATE and not (is_a_note and block.has_story_beside):
            return None
        is_in_a_paragraph = passage.is_sentence and not passage.is_line and not block.is_large
        may_be_stock = is_in_a_paragraph and passage.size < _STOCK_WORDS and share < _UNIVERSAL
        if may_be_stock and wording.is_impersonal(passage.text):
            return None
    if passage.at_end and not passage.at_start:
        return Place.END
    is_apart = is_apart or (passage.is_line and wording.is_personal(passage.text))
    if is_pervasive or (is_apart and passage.size >= LONG):
        return Place.ANYWHERE
    return Place.EDGE if is_apart else None


def _place_between(block: list[Passage], places: list[Place | None], at: int) -> Place | None:
    """What stands right between two pieces of furniture is furniture too."""
    if not 0 < at < len(block) - 1 or block[at - 1].own_words_after or block[at].own_words_after:
        return None
    return Place.EDGE if places[at - 1] and places[at + 1] else None
