"""Finding passages: the stretches of a text that known keys cover, and where in it they stand.

Learning and stripping both look at a text this way. To the first, the known keys are the frequent
ones, and to the second those of the furniture.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import compress, pairwise

import numpy as np

from newsmill.transforms.base.columns.compiled import Integers
from newsmill.transforms.base.columns.texts import Flags
from newsmill.transforms.stages.furniture.stretches import Stretches, find_stretches
from newsmill.transforms.stages.furniture.words import Span, Words

# All of these count words.
_LABEL = 6
# A passage of this size is itself wherever it stands.
LONG = 8
# So much text that is no sentence may stand between the passages of a block.
_GAP = 15
_DESCRIPTION_BYTES, _BYLINE_CHARACTERS = 600, 60

_STOP = re.compile("[.!?。]")
_GOES_ON = re.compile(r"\s*[a-zß-ÿ,.;:)]")
_ARTICLE = re.compile(r"\W*(?:The|An?|Der|Die|Das|Eine?|L[ae]|Les|Une?)")


class Form(Enum):
    WHOLE = auto()  # a segment
    TEMPLATE = auto()  # a segment, with slots of other words
    PART = auto()  # some of a segment, where a crawler joined what did not belong together


@dataclass(slots=True)
class Passage:
    """A stretch of one segment. `start` and `end` are bytes, and `size` counts its words."""

    text: str
    form: Form
    words: slice
    hits: slice
    slots: Sequence[Span]
    row: int
    segment: int
    start: int
    end: int
    size: int
    is_line: bool
    is_label: bool  # a few words that are no sentence
    is_sentence: bool
    is_bare: bool  # nothing but numbers and addresses
    # How many words there are before the next passage, or the text's end.
    own_words_after: int
    # Whether it is in a sentence of those, or of the ones before, which a crawler broke at a link.
    is_continued: bool = False
    # Of the block of passages that it is in:
    at_start: bool = False
    at_end: bool = False


def find_passages(
    words: Words, hits: Integers, with_slots: Flags, titles: Sequence[str]
) -> Iterator[list[list[Passage]]]:
    """For each text that has some, its passages, in blocks of those that stand together.

    `hits` are the words at which a known key starts, and `with_slots` marks those of templates.
    """
    found = find_stretches(words, hits, with_slots, titles)
    if not len(found.first):
        return
    rows = words.rows_of(found.segment)
    opens_row = np.diff(rows, prepend=-1) > 0
    since = np.where(opens_row, words.row_firsts[rows], np.roll(found.last, 1))
    until = np.where(np.roll(opens_row, -1), words.row_firsts[rows + 1], np.roll(found.first, -1))
    before, after = words.count(since, found.first), words.count(found.last, until)
    passages = _passages(words, found, rows, after)
    for at in np.flatnonzero(before + after).tolist():
        passages[at].is_continued = _is_continued(words, passages[at], bool(before[at]))
    near_before = _are_near(words, since, found.first).tolist()
    near_after = _are_near(words, found.last, until).tolist()
    for start, end in pairwise([*np.flatnonzero(opens_row).tolist(), len(rows)]):
        yield _blocks(words, passages[start:end], [*near_before[start:end], near_after[end - 1]])


def _passages(words: Words, found: Stretches, rows: Integers, after: Integers) -> list[Passage]:
    """The passages, but for their place in a block. Crawled pages have dozens each."""
    opens = found.first == words.firsts[found.segment]
    closes = found.last == words.firsts[found.segment + 1]
    sizes = found.last - found.first - opens - closes
    is_sentence, is_short = closes & words.is_sentence[found.segment], sizes <= _LABEL
    is_bare = is_short & (words.count_fixed(found.first, found.last) == 0)
    spans = map(slice, found.start.tolist(), found.end.tolist())
    texts = list(map(bytes.decode, map(words.data.__getitem__, spans)))
    is_label = is_short & opens & closes
    in_doubt = is_label & is_sentence
    is_label[in_doubt] = list(map(_is_an_aside, compress(texts, in_doubt.tolist())))
    firsts = found.first.tolist()
    slots = [found.slots.get(first, ()) for first in firsts]
    forms = [
        Form.TEMPLATE if some else Form.WHOLE if is_whole else Form.PART
        for some, is_whole in zip(slots, (opens & closes).tolist(), strict=True)
    ]
    is_line = words.are_lines(rows, found.start, found.end)
    columns = (rows, found.segment, found.start, found.end, sizes)
    flags = (is_line, is_label, is_sentence, is_bare)
    return list(
        map(
            Passage,
            texts,
            forms,
            map(slice, firsts, found.last.tolist()),
            map(slice, found.first_hit.tolist(), found.last_hit.tolist()),
            slots,
            *(each.tolist() for each in (*columns, *flags, after)),
        )
    )


def _is_an_aside(text: str) -> bool:
    return text[0] in "([（" and text.rstrip(".。")[-1:] in ")]）"


def _is_continued(words: Words, passage: Passage, has_words_before: bool) -> bool:
    if has_words_before and passage.text[0] in ",;)":
        return True
    if passage.is_sentence or not passage.own_words_after:
        return False
    follows = words.data[passage.end : passage.end + 8].decode(errors="ignore")
    return bool(_GOES_ON.match(follows) or _ARTICLE.fullmatch(passage.text))


def _are_near(words: Words, firsts: Integers, lasts: Integers) -> Flags:
    """Which of these gaps between passages keep them in one block."""
    own = words.count(firsts, lasts)
    return np.array((own == 0) | ((own <= _GAP) & ~words.end_a_sentence(firsts, lasts)))


def _blocks(words: Words, passages: list[Passage], is_near: list[bool]) -> list[list[Passage]]:
    """One text's passages in blocks. `is_near` has the gap before each, and that after the last."""
    starts = [0, *(at for at in range(1, len(passages)) if not is_near[at]), len(passages)]
    blocks = [passages[start:end] for start, end in pairwise(starts)]
    opening = blocks[: is_near[0]]
    start = opening[0][-1].end if opening else words.starts[words.row_firsts[passages[0].row]]
    following = blocks[len(opening) : len(opening) + 1]
    for block in opening + [each for each in following if _opens_content(words, start, each)]:
        for passage in block:
            passage.at_start = True
    for passage in blocks[-1]:
        passage.at_end = is_near[-1]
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
