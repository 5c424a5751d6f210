"""Finding passages: the stretches of a text that known keys cover, and where in it they stand.

Learning and stripping both look at a text this way. To the first, the known keys are the frequent
ones, and to the second those of the furniture.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from newsmill.transforms.base.columns.compiled import Integers
from newsmill.transforms.base.columns.texts import Flags
from newsmill.transforms.stages.furniture import wording
from newsmill.transforms.stages.furniture.words import Words

# All of these count words.
_LABEL = 6
# A passage of this size is itself wherever it stands.
LONG = 8
_SLOTS = 6
_SHORTEST_PART = 5
_LONG_PART = 12
# So much text that is no sentence may stand between the passages of a block.
_GAP = 15

_GOES_ON = re.compile(r"\s*[a-zß-ÿ,.;:)]")
_JOINT = re.compile(r"(?:[^,;]*\s[^\w,;]*|[^,;]*[^\w\s,;'’-])?(?![a-zß-ÿ])\w")
_SYMBOLS = re.compile(r"\s+|(?<=\w)(?=[^\w\s.!?:…\"”’)\]])")


class Form(Enum):
    WHOLE = auto()  # a segment
    TEMPLATE = auto()  # a segment, with slots of other words
    PART = auto()  # some of a segment, where a crawler joined what did not belong together


class Span(NamedTuple):
    start: int
    end: int


@dataclass(slots=True)
class Passage:
    """A stretch of one segment. `runs` are its known words, and `start` and `end` are bytes."""

    row: int
    segment: int
    form: Form
    runs: list[Span]
    words: Span
    start: int
    end: int
    text: str
    size: int
    is_line: bool
    is_sentence: bool
    # Of the block of passages that it is in:
    at_start: bool = False
    at_end: bool = False
    # How many words there are before the next passage, or the text's end.
    own_words_after: int = 0
    # Whether those go on with its sentence, which a crawler broke at a link.
    is_continued: bool = False

    @property
    def is_label(self) -> bool:
        return self.size <= _LABEL and not self.is_sentence and self.form is not Form.PART


def find_passages(
    words: Words, hits: Integers, with_slots: Flags, titles: Sequence[str]
) -> Iterator[list[list[Passage]]]:
    """For each text that has some, its passages, in blocks of those that stand together.

    `hits` are the words at which a known key starts, and `with_slots` marks those of templates.
    """
    found = (
        passage
        for row, segment, runs, has_slots in _covered(words, hits, with_slots)
        for passage in _in_segment(words, row, segment, runs, titles[row] if has_slots else None)
    )
    for row, passages in groupby(found, attrgetter("row")):
        yield _blocks(words, row, list(passages))


def _covered(
    words: Words, hits: Integers, with_slots: Flags
) -> Iterator[tuple[int, int, list[Span], bool]]:
    """Each segment that keys cover in part: its row, its number, those runs, and if it has slots."""
    if not len(hits):
        return
    segments = words.segments_of(hits)
    reaches = hits + words.grams[segments]
    opens = np.flatnonzero(np.append(True, (hits[1:] > reaches[:-1]) | (np.diff(segments) > 0)))
    ends, segments = reaches[np.append(opens[1:], len(hits)) - 1], segments[opens]
    has_slots = np.logical_or.reduceat(with_slots, opens)
    columns = words.rows_of(segments), segments, hits[opens], ends, has_slots
    runs = zip(*(column.tolist() for column in columns), strict=True)
    for (row, segment), group in groupby(runs, lambda run: run[:2]):
        some = list(group)
        yield row, segment, [Span(*run[2:4]) for run in some], any(run[4] for run in some)


def _in_segment(
    words: Words, row: int, segment: int, runs: list[Span], title: str | None
) -> Iterator[Passage]:
    """The passages of one segment. Without a `title` it may have no slots."""
    whole = Span(*words.firsts[segment : segment + 2].tolist())

    def passage(form: Form, runs: list[Span], within: Span, start: int, end: int) -> Passage:
        size = min(within.end, whole.end - 1) - max(within.start, whole.start + 1)
        is_line = words.is_line(row, start, end)
        is_sentence = within.end == whole.end and bool(words.is_sentence[segment])
        text = words.text(start, end)
        return Passage(row, segment, form, runs, within, start, end, text, size, is_line, is_sentence)

    slots = slots_between(whole, runs)
    if not slots or (title is not None and _may_be_slots(words, whole, slots, title)):
        start, end = int(words.starts[whole.start]), int(words.ends[whole.end - 1])
        yield passage(Form.TEMPLATE if slots else Form.WHOLE, runs, whole, start, end)
        return
    for first, last in runs:
        first, last = first - (first == whole.start + 1), last + (last == whole.end - 1)
        if last - first >= _SHORTEST_PART + 1:
            (start, opens), (end, closes) = _cut(words, whole, first, 1), _cut(words, whole, last, 0)
            if (opens and closes) or last - first > _LONG_PART:
                yield passage(Form.PART, [Span(first, last)], Span(first, last), start, end)


def slots_between(whole: Span, runs: list[Span]) -> list[Span]:
    """The words of a segment that no run covers, its marks aside.

    >>> slots_between(Span(0, 12), [Span(0, 3), Span(5, 11)])
    [Span(start=3, end=5)]
    """
    bounds = [whole.start + 1, *(bound for run in runs for bound in run), whole.end - 1]
    pairs = zip(bounds[::2], bounds[1::2], strict=True)
    return [Span(start, end) for start, end in pairs if start < end]


def _may_be_slots(words: Words, whole: Span, slots: list[Span], title: str) -> bool:
    varying = sum(end - start for start, end in slots)
    fixed = whole.end - whole.start - 2 - varying
    texts = [words.text(words.starts[start], words.ends[end - 1]) for start, end in slots]
    if len(texts) == 1 and 2 * len(texts[0]) > len(title) and texts[0] in title:
        return True
    return varying <= max(fixed, min(_SLOTS, 2 * fixed)) and wording.is_a_value(" ".join(texts))


def _cut(words: Words, whole: Span, word: int, side: int) -> tuple[int, bool]:
    """The byte at which to cut before a word, and whether something new seems to start there.

    Of a space at the cut, `side` 0 gives the start and 1 the end.
    """
    if word in whole:
        return int(words.starts[word - (word == whole.end)]), True
    start, end = int(words.ends[word - 1]), int(words.starts[word])
    between = words.text(start, end)
    space = _SYMBOLS.search(f"a{between}")
    kept = between[: space.span()[side] - 1] if space else between
    is_joint = bool(between and _JOINT.match(words.text(start, words.ends[word])))
    return start + len(kept.encode()), is_joint


def _blocks(words: Words, row: int, passages: list[Passage]) -> list[list[Passage]]:
    first, last = words.firsts[words.first_segments[row : row + 2]].tolist()
    bounds = [first, *(bound for each in passages for bound in each.words), last]
    own = np.diff(words.words_before[bounds])[::2].tolist()
    sentences = np.diff(words.sentences_before[bounds])[::2].tolist()
    is_near = [size <= _GAP and not ends for size, ends in zip(own, sentences, strict=True)]
    starts = [0, *(at for at in range(1, len(passages)) if not is_near[at]), len(passages)]
    blocks = [passages[start:end] for start, end in pairwise(starts)]
    for passage in blocks[0]:
        passage.at_start = is_near[0] or _is_second_line(words, row, blocks[0][0])
    for passage in blocks[-1]:
        passage.at_end = is_near[-1]
    for passage, after in zip(passages, own[1:], strict=True):
        passage.own_words_after = after
        if after and not passage.is_sentence:
            follows = words.data[passage.end : passage.end + 8].decode(errors="ignore")
            passage.is_continued = bool(_GOES_ON.match(follows))
    return blocks


def _is_second_line(words: Words, row: int, passage: Passage) -> bool:
    """Whether it may open the content, with only the description before it."""
    start = words.starts[words.firsts[words.first_segments[row]]]
    before = words.data[start : passage.start] if passage.start - start < 600 else b""
    return before.endswith(b"\n") and before.count(b"\n") == 1
