"""Which bytes of one text go, given the known passages in it, and the text that is left."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from newsmill.transforms.stages.furniture.entries import Place
from newsmill.transforms.stages.furniture.headlines import Line, list_length
from newsmill.transforms.stages.furniture.passages import LONG, Passage
from newsmill.transforms.stages.furniture.stretches import LARGE_BLOCK
from newsmill.transforms.stages.furniture.words import Span

# A link in a sentence has no more words.
_LINK = 3
_LIST_BYTES = 20_000
_DATE = re.compile(r"(?!.*://)(?=.{8}).*(?<!\d)20\d\d(?!\d).*")
# What is left between two pieces of furniture, or beside one at the end of the body.
_DEBRIS = re.compile(rb"(?:[\s!-/:-@_|]|\xe2\x80[\x90-\xa6]|\xc2[\xab\xb7\xbb]|\xef\xbd\x9c)*+")


def cuts_in(block: list[Passage], places: Sequence[Place]) -> Iterator[Span]:
    """The passages of a block that stand where their entries hold, and what varies between them."""
    is_large = sum(each.size for each in block) >= LARGE_BLOCK
    is_anchored = is_large or Place.ANYWHERE in places
    last = None
    for at, (passage, place) in enumerate(zip(block, places, strict=True)):
        if place is Place.END:
            goes = passage.at_end or (passage.size >= LONG and not passage.at_start)
            goes = goes or (is_anchored and passage.size > _LINK)
        else:
            goes = is_anchored or passage.at_start or passage.at_end
        if passage.is_bare:
            is_a_stamp = bool(passage.at_start and _DATE.fullmatch(passage.text))
            neighbours = block[max(0, at - 1) : at + 2]
            goes = goes and passage.is_line and (is_a_stamp or _has_company(neighbours))
        if not goes or (passage.is_continued and passage.size <= _LINK and not is_large):
            last = None
            continue
        start = last.end if last and _is_a_slot(last, passage, is_large) else passage.start
        yield Span(start, passage.end)
        last = passage


def _is_a_slot(before: Passage, after: Passage, in_large_block: bool) -> bool:
    """Whether the few words between two passages are a name in a byline, or a menu's entry."""
    if before.at_start == before.at_end:  # A short story may be all that there is between them.
        return False
    if in_large_block and (before.at_end or before.segment == after.segment):
        return True
    return before.own_words_after <= _LINK and before.is_label and after.is_label


def _has_company(neighbours: list[Passage]) -> bool:
    """Whether a line of numbers, which may be data, touches a passage with words."""
    return any(
        not before.own_words_after and before.is_bare != after.is_bare
        for before, after in pairwise(neighbours)
    )


def list_after(data: bytes, body: Span, cuts: list[Span], *, expected: bool) -> list[Span]:
    """A cut for the list of headlines that ends a body, if it has one. `cuts` are merged."""
    starts, ends = [], [cut.end for cut in cuts]

    def backwards() -> Iterator[Line]:
        for start, end in _last_lines(data, max(body.start, body.end - _LIST_BYTES), body.end):
            at = bisect_left(ends, end)
            starts.append(start)
            yield Line(data[start:end].decode(), at < len(cuts) and cuts[at].start <= start)

    count = list_length(backwards(), expected=expected)
    return [Span(starts[count - 1], body.end)] if count else []


def _last_lines(data: bytes, least: int, end: int) -> Iterator[tuple[int, int]]:
    """The filled lines that follow a break, from `end` back to `least`."""
    while end > least:
        start = data.rfind(b"\n", max(0, least - 1), end) + 1
        if max(1, least) <= start < end:
            yield start, end
        end = start - 1


def merged(data: bytes, cuts: list[Span]) -> list[Span]:
    """The cuts in order, with those joined that have only punctuation between them."""
    starts: list[int] = []
    ends: list[int] = []
    for start, end in sorted(cuts):
        if not ends or (ends[-1] < start and not _DEBRIS.fullmatch(data, ends[-1], start)):
            starts.append(start)
            ends.append(end)
        elif end > ends[-1]:
            ends[-1] = end
    return list(map(Span, starts, ends))


def left_by(data: bytes, body: Span, cuts: list[Span]) -> str:
    r"""The text around the cuts. Of the spacing on both sides of one, the wider stays.

    >>> left_by(b"One. AD Two. AD\n\n  code", Span(0, 23), [Span(5, 7), Span(13, 15)])
    'One. Two.\n\n  code'
    """
    bounds = [body.start, *(bound for cut in cuts for bound in cut), body.end]
    kept: list[str] = []
    closing = ""
    for start, end in zip(bounds[::2], bounds[1::2], strict=True):
        if not cuts or not _DEBRIS.fullmatch(data, start, end):
            text = data[start:end].decode()
            opening = text[: len(text) - len(text.lstrip())]
            if kept:
                breaks = max(closing.count("\n"), opening.count("\n"))
                kept.append("\n" * breaks or (closing or opening)[:1])
            indent = opening.rpartition("\n")[2] if "\n" in opening else ""
            kept.append(indent + text.strip())
            closing = text[len(text.rstrip()) :]
    return "".join(kept)
