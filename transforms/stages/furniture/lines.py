"""Furniture in a corpus that does without `boilerplate.passages`: whole lines, word for word."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from newsmill.transforms.settings.corpus import BoilerplateSettings
from newsmill.transforms.stages.furniture.entries import Entry, Place
from newsmill.transforms.stages.furniture.votes import is_the_story

_CODE = re.compile(r"\s|[\])};,]+\Z")
_HEADING_CELLS = 28
_NO_HEADING = re.compile(r"[.!?。！？]\Z|[:：].")


def judge_lines(bodies: Sequence[str], settings: BoilerplateSettings) -> Iterator[Entry]:
    """The frequent lines that some story would lose."""
    split = [list(filter(None, body.split("\n"))) for body in bodies]
    counts = Counter(line for lines in split for line in set(lines) if not _CODE.match(line))
    least = settings.least(len(bodies))
    found: dict[str, None] = {}
    for body, lines in zip(bodies, split, strict=True):
        lost, at_end = [], True
        for line in reversed(lines):
            at_end &= counts[line] >= least
            if counts[line] >= least and (at_end or place_of_line(line) is Place.ANYWHERE):
                lost.append(line)
        if not is_the_story(len("".join(lost).encode()), len(body.encode())):
            found |= dict.fromkeys(lost)
    return (Entry(line, place_of_line(line), counts[line]) for line in found)


def place_of_line(line: str) -> Place:
    """A line that may be a heading goes only if no text follows it."""
    cells = len(line) + sum(character >= "\u2e80" for character in line[:_HEADING_CELLS])
    is_short = cells <= _HEADING_CELLS and not _NO_HEADING.search(line)
    return Place.END if is_short or line.endswith((":", "：")) else Place.ANYWHERE
