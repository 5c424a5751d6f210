"""An entry of a corpus's list of furniture, and the keys that follow from its text."""

import re
from bisect import bisect
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns import hashes
from newsmill.transforms.base.columns.compiled import Integers
from newsmill.transforms.base.columns.texts import TEXT
from newsmill.transforms.stages.furniture.passages import Form, Passage
from newsmill.transforms.stages.furniture.words import SHORT_SEGMENT, Words, split_words

# Stands for the story's own text, in a line that a passage shares with it.
STORY = "⟨…⟩"
_SLOT = re.compile("⟨.*?⟩".encode())


class Place(StrEnum):
    """Where an entry is removed."""

    ANYWHERE = "anywhere"
    EDGE = "edge"  # among the furniture that opens or closes a body
    END = "end"  # among that which closes it; a long passage also in its middle
    TITLE = "title"  # at the end of a title
    LIST = "list"  # the entry stands for any list of headlines after the story


class Entry(NamedTuple):
    """A passage as it is listed, with an example in ⟨brackets⟩ for each slot."""

    line: str
    place: Place
    stories: int


def has_slots(line: str) -> bool:
    return "⟨" in line.replace(STORY, "")


def as_seen(line: str) -> str:
    """A listed passage as it stood in its example."""
    return line.replace(STORY, "").replace("⟨", "").replace("⟩", "")


def as_listed(words: Words, passage: Passage) -> str:
    if passage.form is Form.PART:
        first, last = words.firsts[passage.segment : passage.segment + 2].tolist()
        opens, closes = passage.words.start == first, passage.words.stop == last
        return f"{STORY} " * (not opens) + passage.text + f" {STORY}" * (not closes)
    text, at = "", passage.start
    for first, last in passage.slots:
        start, end = words.starts[first], words.ends[last - 1]
        text, at = f"{text}{words.text(at, start)}⟨{words.text(start, end)}⟩", end
    return text + words.text(at, passage.end)


def keys_of(lines: Sequence[str], *, whole_lines: bool) -> tuple[hashes.Words, Integers]:
    """The keys of listed passages, without those that touch a slot, and the passage of each."""
    # A short passage has other keys where it is joined to the story.
    joined = (f"{STORY} {line}" for line in lines)
    filled = [line.replace(STORY, f"⟨{'x ' * SHORT_SEGMENT}x⟩") for line in (*lines, *joined)]
    words = split_words(pa.array(lines if whole_lines else filled, TEXT), lines=whole_lines)
    in_slot = np.zeros(len(words.keys) + 1, np.int64)
    for slot in () if whole_lines else _SLOT.finditer(words.data):
        first, last = (bisect(words.starts, at) for at in (slot.start(), slot.end() - 1))
        in_slot[first + 1 : last + 1] = 1
    at, slotted = np.flatnonzero(words.keys), np.cumsum(in_slot)
    at = at[slotted[at + words.grams[words.segments_of(at)]] == slotted[at]]
    return words.keys[at], words.rows[at] % max(1, len(lines))
