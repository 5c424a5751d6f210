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
from newsmill.transforms.stages.furniture.words import Span, Words

# All of these count words.
_LABEL = 6
# A passage of this size is itself wherever it stands.
LONG = 8
# A block of this size is no mere phrase.
LARGE_BLOCK = 25
_SLOTS = 6
_SHORTEST_PART = 5
# So much text that is no sentence may stand between the passages of a block.
_GAP = 15
_DESCRIPTION_BYTES, _BYLINE_CHARACTERS = 600, 60

_STOP = re.compile("[.!?。]")
_GOES_ON = re.compile(r"\s*[a-zß-ÿ,.;:)]")
# Before a word that starts something new: a space, a sign around a note, or just its capital.
_JOINT = re.compile(r"[^,;、，\w]*[\s©※■▼【】][^,;、，\w]*(?![a-zß-ÿぁ-ゖ])\w|[.!?] |[A-ZÀ-Ý]")
_UNFINISHED = re.compile(
    r"(?: (?:and|the|of|with|for|to|by|in|und|de[rnm]?|die|das|von|mit|et|l[ae]s?|du|des|avec)"
    r"|[、はがをのに][A-Za-z ]+)\Z"
)
# These end a Japanese sentence, with or without its full stop.
_POLITE_ENDS = ("ます", "です", "ません", "ください")
_ARTICLE = re.compile(r"\W*(?:The|An?|Der|Die|Das|Eine?|L[ae]|Les|Une?)")
_SYMBOLS = re.compile(r"\s+|(?<=\w)(?=[^\w\s.!?:…\"”’)\]])")


class Form(Enum):
    WHOLE = auto()  # a segment
    TEMPLATE = auto()  # a segment, with slots of other words
    PART = auto()  # some of a segment, where a crawler joined what did not belong together


@dataclass(slots=True)
class Passage:
    """A stretch of one segment. `start` and `end` are bytes, and `size` counts its words."""

    row: int
    segment: int
    form: Form
    words: Span
    slots: list[Span]
    hits: Span
    start: int
    end: int
    text: str
    size: int
    is_line: bool
    is_label: bool  # a few words that are no sentence
    is_sentence: bool
    is_bare: bool  # nothing but numbers and addresses
    # Of the block of passages that it is in:
    at_start: bool = False
    at_end: bool = False
    # How many words there are before the next passage, or the text's end.
    own_words_after: int = 0
    # Whether it is in a sentence of those, or of the ones before, which a crawler broke at a link.
    is_continued: bool = False


def find_passages(
    words: Words, hits: Integers, with_slots: Flags, titles: Sequence[str]
) -> Iterator[list[list[Passage]]]:
    """For each text that has some, its passages, in blocks of those that stand together.

    `hits` are the words at which a known key starts, and `with_slots` marks those of templates.
    """
    found = (
        passage
        for segment, runs in _covered(words, hits, with_slots)
        for passage in _in_segment(words, segment, runs, titles[segment.row])
    )
    for row, passages in groupby(found, attrgetter("row")):
        yield _blocks(words, row, list(passages))


class _Segment(NamedTuple):
    row: int
    number: int
    first: int
    last: int
    is_sentence: bool
    may_have_slots: bool


class _Run(NamedTuple):
    """Words that known keys cover without a gap, and those keys' positions among the hits."""

    first: int
    last: int
    first_hit: int
    last_hit: int


def _covered(
    words: Words, hits: Integers, with_slots: Flags
) -> Iterator[tuple[_Segment, list[_Run]]]:
    """The segments that keys cover enough of to make a passage."""
    if not len(hits):
        return
    of_hit = words.segments_of(hits)
    reaches = hits + words.grams[of_hit]
    opens = np.flatnonzero(np.append(True, (hits[1:] > reaches[:-1]) | (np.diff(of_hit) > 0)))
    closes = np.append(opens[1:], len(hits))
    runs = np.column_stack([hits[opens], reaches[closes - 1], opens, closes])
    numbers, starts = np.unique(of_hit[opens], return_index=True)
    firsts, lasts = words.firsts[numbers], words.firsts[numbers + 1]
    has_slots = np.logical_or.reduceat(with_slots, opens[starts])
    covered = np.add.reduceat(runs[:, 1] - runs[:, 0], starts)
    is_at_mark = (runs[starts, 0] == firsts) | (np.maximum.reduceat(runs[:, 1], starts) == lasts)
    is_enough = (covered >= _SHORTEST_PART) | (covered >= lasts - firsts - 2)
    is_enough |= has_slots & (is_at_mark | (covered >= lasts - firsts - _SLOTS))
    columns = words.rows_of(numbers), numbers, firsts, lasts, words.is_sentence[numbers], has_slots
    bounds = starts, np.append(starts[1:], len(runs))
    listed = runs.tolist()
    for start, end, *segment in zip(
        *(c[is_enough].tolist() for c in bounds + columns), strict=True
    ):
        yield _Segment(*segment), list(map(_Run._make, listed[start:end]))


def _in_segment(words: Words, segment: _Segment, runs: list[_Run], title: str) -> Iterator[Passage]:
    whole = Span(segment.first, segment.last)
    slots = _slots_between(whole, runs)
    if not slots or (segment.may_have_slots and _may_be_slots(words, whole, slots, title)):
        hits = Span(runs[0].first_hit, runs[-1].last_hit)
        place = Span(words.starts[whole.start], words.ends[whole.end - 1])
        yield _passage(words, segment, whole, slots, hits, place)
        return
    for first, last, *positions in runs:
        part = Span(first - (first == whole.start + 1), last + (last == whole.end - 1))
        if part.end - part.start >= _SHORTEST_PART:
            start, opens = _cut(words, whole, part.start, side=1)
            end, closes = _cut(words, whole, part.end, side=0)
            if (opens and closes) or part.end - part.start > LARGE_BLOCK:
                yield _passage(words, segment, part, [], Span(*positions), Span(start, end))


def _passage(
    words: Words, segment: _Segment, span: Span, slots: list[Span], hits: Span, place: Span
) -> Passage:
    opens, closes = span.start == segment.first, span.end == segment.last
    form = Form.TEMPLATE if slots else Form.WHOLE if opens and closes else Form.PART
    size, is_sentence = span.end - span.start - opens - closes, closes and segment.is_sentence
    text = words.text(*place)
    is_an_aside = text[0] in "([（" and text.rstrip(".。")[-1:] in ")]）"
    return Passage(
        *(segment.row, segment.number, form, span, slots, hits, *place),
        text=text,
        size=size,
        is_line=words.is_line(segment.row, *place),
        is_label=size <= _LABEL and form is not Form.PART and (is_an_aside or not is_sentence),
        is_sentence=is_sentence,
        is_bare=size <= _LABEL and not words.count_fixed(*span),
    )


def _slots_between(whole: Span, runs: list[_Run]) -> list[Span]:
    """The words of a segment that no run covers, its marks aside."""
    slots, at = [], whole.start + 1
    for run in runs:
        if at < run.first:
            slots.append(Span(at, run.first))
        at = run.last
    return [*slots, Span(at, whole.end - 1)] if at < whole.end - 1 else slots


def _may_be_slots(words: Words, whole: Span, slots: list[Span], title: str) -> bool:
    varying = sum(end - start for start, end in slots)
    fixed = words.count_fixed(*whole) - sum(words.count_fixed(*slot) for slot in slots)
    if fixed < 2:
        return False
    texts = [words.text(words.starts[start], words.ends[end - 1]) for start, end in slots]
    if len(texts) == 1 and _is_the_title(texts[0], title):
        return True
    return varying <= max(fixed, min(_SLOTS, 2 * fixed)) and wording.is_a_value(" ".join(texts))


def _is_the_title(text: str, title: str) -> bool:
    """Whether some words are most of the title, or all of it and little else."""
    shorter, longer = sorted((text, title.strip(".!?。")), key=len)
    return len(longer) < 2 * len(shorter) and shorter in longer


def _cut(words: Words, whole: Span, word: int, side: int) -> tuple[int, bool]:
    """The byte at which to cut before a word, and whether something new seems to start there.

    Of a space at the cut, `side` 0 gives the start and 1 the end.
    """
    if word in whole:
        return words.starts[word - (word == whole.end)], True
    start, end = words.ends[word - 1], words.starts[word]
    between = words.text(start, end)
    space = _SYMBOLS.search(f"a{between}")
    kept = between[: space.span()[side] - 1] if space else between
    is_joint = bool(_JOINT.match(words.text(start, words.ends[word])))
    if not side:
        ending = words.data[max(0, start - 40) : start].decode(errors="ignore")
        is_joint = ending.endswith(_POLITE_ENDS) or (is_joint and not _UNFINISHED.search(ending))
    return start + len(kept.encode()), is_joint


def _blocks(words: Words, row: int, passages: list[Passage]) -> list[list[Passage]]:
    first, last = words.in_row(row)
    bounds = [first, *(bound for each in passages for bound in each.words), last]
    own = list(map(words.count, bounds[::2], bounds[1::2]))
    is_near = [
        not size or (size <= _GAP and not words.ends_a_sentence(start, end))
        for size, start, end in zip(own, bounds[::2], bounds[1::2], strict=True)
    ]
    starts = [0, *(at for at in range(1, len(passages)) if not is_near[at]), len(passages)]
    blocks = [passages[start:end] for start, end in pairwise(starts)]
    opening = blocks[: is_near[0]]
    start = opening[0][-1].end if opening else words.starts[first]
    following = blocks[len(opening) : len(opening) + 1]
    for block in opening + [each for each in following if _opens_content(words, start, each)]:
        for passage in block:
            passage.at_start = True
    for passage in blocks[-1]:
        passage.at_end = is_near[-1]
    for passage, (before, after) in zip(passages, pairwise(own), strict=True):
        passage.own_words_after = after
        passage.is_continued = bool(before) and passage.text[0] in ",;)"
        if after and not passage.is_sentence:
            follows = words.data[passage.end : passage.end + 8].decode(errors="ignore")
            passage.is_continued |= bool(
                _GOES_ON.match(follows) or _ARTICLE.fullmatch(passage.text)
            )
    return blocks


def _opens_content(words: Words, start: int, block: list[Passage]) -> bool:
    """Whether a block may open the content, with only the description's line since `start`.

    One label there is more likely the story's first heading, and sentences its second paragraph.
    """
    first = block[0]
    if (len(block) == 1 and first.is_label) or all(each.is_sentence for each in block):
        return False
    if first.start - start > _DESCRIPTION_BYTES:
        return False
    _, is_broken, byline = words.text(start, first.start).lstrip().partition("\n")
    return bool(is_broken) and len(byline) < _BYLINE_CHARACTERS and not _STOP.search(byline)
