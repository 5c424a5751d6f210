"""Which bytes of one text go, given the known passages in it, and the text that is left."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from newsmill.transforms.stages.furniture.entries import Place
from newsmill.transforms.stages.furniture.headlines import Line, list_length
from newsmill.transforms.stages.furniture.passages import LONG, Form, Passage, Span

_LINE = re.compile(rb"[^\n]+")
_WORD = re.compile(r"\w")
_LIST_BYTES = 20_000


def cuts_in(block: list[Passage], place_of: Callable[[Passage], Place]) -> Iterator[Span]:
    """The passages of a block that stand where their entries hold."""
    places = list(map(place_of, block))
    has_anchor = sum(each.size for each in block) >= 3 * LONG or Place.ANYWHERE in places
    for passage, place in zip(block, places, strict=True):
        if passage.is_continued and passage.size < LONG // 2:
            continue
        if place is Place.END:
            goes = passage.at_end or (passage.size >= LONG and not passage.at_start)
            goes |= has_anchor and not passage.is_label
        else:
            goes = place is Place.ANYWHERE or passage.at_start or passage.at_end or has_anchor
        if goes:
            yield Span(passage.start, passage.end)
    # In a menu that a crawler joined, these are the few entries that change.
    for before, after in pairwise(block):
        if before.form is Form.PART and before.segment == after.segment:
            yield Span(before.end, after.start)


def with_list(data: bytes, body: Span, cuts: list[Span], *, expected: bool) -> list[Span]:
    """The cuts, and one for a list of headlines at the end of the body."""
    found = list(_LINE.finditer(data, max(body.start, body.end - _LIST_BYTES), body.end))
    found = found[body.end - _LIST_BYTES > body.start :]
    lines, later = [], iter(cuts)
    cut = next(later, None)
    for line in found:
        while cut and cut.end < line.end():
            cut = next(later, None)
        lines.append(Line(line[0].decode(), bool(cut and cut.start <= line.start())))
    count = list_length(lines, expected=expected)
    return merged(data, [*cuts, Span(found[-count].start(), body.end)]) if count else cuts


def merged(data: bytes, cuts: list[Span]) -> list[Span]:
    """The cuts in order, with those joined that have no word between them."""
    result: list[Span] = []
    for cut in sorted(cuts):
        if result and not _WORD.search(data[result[-1].end : cut.start].decode()):
            result[-1] = Span(result[-1].start, max(cut.end, result[-1].end))
        else:
            result.append(cut)
    return result


def left_by(data: bytes, body: Span, cuts: list[Span]) -> str:
    r"""The text around the cuts. Of the spacing on both sides of one, the wider stays.

    >>> left_by(b"One. AD Two. AD\n\n  code", Span(0, 23), [Span(5, 7), Span(13, 15)])
    'One. Two.\n\n  code'
    """
    bounds = [body.start, *(bound for cut in cuts for bound in cut), body.end]
    kept: list[str] = []
    spacing = ""
    for start, end in zip(bounds[::2], bounds[1::2], strict=True):
        text = data[start:end].decode()
        if _WORD.search(text) or (text.strip() and len(cuts) == 0):
            opening = text[: len(text) - len(text.lstrip())]
            breaks, newline, indent = opening.rpartition("\n")
            joint = max(spacing, breaks + newline or indent[:1], key=lambda each: (each.count("\n"), len(each)))
            kept += [joint * bool(kept), indent * bool(newline), text.strip()]
            spacing = text[len(text.rstrip()) :]
    return "".join(kept)
