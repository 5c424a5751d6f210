"""Finding elements in HTML and replacing them, while all else stays as it was written.

No parser is used: it would rewrite text that only looks like markup, and let an element that was
left open swallow the rest of the article. Here such an element is never found.
"""

import re
from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.texts import TEXT, matching
from newsmill.transforms.text.plain.elements import BLOCKS, CELLS, CODE
from newsmill.transforms.text.plain.entities import decode_entities
from newsmill.transforms.text.plain.markup import AFTER_BRACKET, FLAGS
from newsmill.transforms.text.plain.skeleton import without_opaque

# These two limits keep the time linear.
_MOST_NAMES = 40
_MOST_NESTED = 12
_LEAST_CHARS_FOR_RE2 = 5000

_TAG = re.compile(f"<{AFTER_BRACKET}", FLAGS)
_OPENING_TAG = re.compile(r"<[a-z][^<>]*+>?")
_ATTRIBUTE = re.compile(r"""([\w:-]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_WORD_GAP = re.compile(r"[-_]+|(?<=[a-z])(?=[A-Z])")
_BLOCK_TAG = re.compile(rf"</?(?:{'|'.join(sorted(BLOCKS | CELLS))})\b[^<>]*+>")
_ANY_TAG = re.compile(r"<[/!a-zA-Z][^<>]*+>")
_NEVER_NESTED = ("a", "p")


def labelled(words: str) -> str:
    """A hint for the tags whose class or id holds one of `words`, a pattern in lower case."""
    return rf"""(?:class|id)=["']?[^"'<>=]*(?:{words})"""


def cue_of(hint: str) -> str:
    """The cue of a rule that changes only the elements which `hint` finds."""
    return f"(?i:{hint})"


class Tree:
    """The markup of one field. `lower` is that in lower-case ASCII, without comments and scripts,
    and with all offsets the same."""

    def __init__(self, markup: str) -> None:
        self.markup = markup
        self.lower = without_opaque(markup.encode("ascii", "replace").lower().decode(), filler=" ")
        self._ends: dict[str, dict[int, tuple[int, int]]] = {}
        self._spans: dict[str, list[int]] = {}

    def find(self, hint: str) -> Iterator["Element"]:
        """Each complete element whose opening tag, in lower case, matches `hint`."""
        around: list[int] = []
        for start in self._starts(hint):
            if not (element := self.at(start)):
                continue
            around = [end for end in around if end > start]
            if len(around) < _MOST_NESTED:
                around.append(element.end)
                yield element

    def at(self, start: int) -> "Element | None":
        """The element that starts at an offset, unless it is left open."""
        tag = _TAG.match(self.markup, start)
        if not tag or tag["closing"]:
            return None
        name = tag["name"].lower()
        ends = (tag.end(), tag.end()) if name == "img" else self._ends_of(name).get(start)
        return Element(self, name, tag["rest"], start, tag.end(), *ends) if ends else None

    def is_inside(self, offset: int, *names: str) -> bool:
        return any(bisect(self._spans_of(name), offset) % 2 for name in names)

    def is_code(self, offset: int) -> bool:
        return self.is_inside(offset, *CODE)

    def rewritten(self, hint: str, change: Callable[["Element"], str | None]) -> str:
        """The markup with `change(element)` in place of each one found, unless that is None.

        >>> Tree("<P>a<b>b</b><b>c</P>").rewritten("<b", lambda found: found.inner.upper())
        '<P>aB<b>c</P>'
        """
        kept, position = [], 0
        for element in self.find(hint):
            if element.start >= position and (new := change(element)) is not None:
                kept += [self.markup[position : element.start], new]
                position = element.end
        return "".join([*kept, self.markup[position:]])

    def without(self, hint: str, goes: Callable[["Element"], object]) -> str:
        """The markup with those elements emptied. An empty block still ends a line."""
        return self.rewritten(hint, lambda each: each.holding("") if goes(each) else None)

    def _starts(self, hint: str) -> list[int]:
        """The offsets of the tags that match. RE2 is much faster than `re`, but slow to start."""
        if len(self.lower) < _LEAST_CHARS_FOR_RE2:
            search = re.compile(hint).search
            return [tag.start() for tag in _OPENING_TAG.finditer(self.lower) if search(tag[0])]
        data = f"{self.lower}<".encode()
        cuts = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("<")).astype(np.int64)
        buffers = [None, pa.py_buffer(cuts), pa.py_buffer(data)]
        pieces = pa.Array.from_buffers(TEXT, len(cuts) - 1, buffers)
        starts: list[int] = cuts[:-1][matching(pieces, f"^[^>]*(?:{hint})")].tolist()
        return starts

    def _ends_of(self, name: str) -> dict[int, tuple[int, int]]:
        """The offsets of each closing tag, by the start of its opening tag."""
        if name not in self._ends and len(self._ends) < _MOST_NAMES:
            ends, opened = self._ends.setdefault(name, {}), list[int]()
            for tag in re.finditer(rf"<(/?){name}(?=[\s/>])(?:[^<>]*+>)?", self.lower):
                if tag[1]:
                    if opened:
                        ends[opened.pop()] = tag.span()
                elif name in _NEVER_NESTED:
                    opened = [tag.start()]
                elif not tag[0].endswith("/>"):
                    opened.append(tag.start())
        return self._ends.get(name, {})

    def _spans_of(self, name: str) -> list[int]:
        """Where the outermost elements of a name start and end, in turns."""
        if name not in self._spans:
            spans = self._spans[name] = []
            for start, (_, end) in sorted(self._ends_of(name).items()):
                if not spans or start >= spans[-1]:
                    spans += [start + 1, end]
        return self._spans[name]


@dataclass
class Element:
    tree: Tree
    name: str
    rest: str
    start: int
    inner_start: int
    inner_end: int
    end: int

    @cached_property
    def attributes(self) -> dict[str, str]:
        return {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(self.rest)}

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    @cached_property
    def labels(self) -> list[str]:
        """Its classes and id, spelt alike: `imageCredit` and `image__credit` as `image-credit`."""
        return _WORD_GAP.sub("-", f"{self.get('class')} {self.get('id')}").lower().split()

    def has_label(self, pattern: re.Pattern[str]) -> bool:
        # No real label is longer, and a pattern may then backtrack.
        return any(len(label) < 100 and pattern.fullmatch(label) for label in self.labels)

    @property
    def inner(self) -> str:
        return self.tree.markup[self.inner_start : self.inner_end]

    @cached_property
    def text(self) -> str:
        return text_of(self.inner)

    def holds(self, *parts: str) -> bool:
        """Whether its inner markup has one of `parts`, which are in lower case."""
        return any(self.tree.lower.find(x, self.inner_start, self.inner_end) >= 0 for x in parts)

    def before(self, reach: int) -> str:
        return self.tree.markup[max(0, self.start - reach) : self.start]

    def after(self, reach: int) -> str:
        return self.tree.markup[self.end : self.end + reach]

    def holding(self, inner: str) -> str:
        """Its markup without attributes, around other content."""
        return f"<{self.name}>{inner}</{self.name}>"


def text_of(markup: str) -> str:
    r"""Roughly the text of some HTML, a line a block: enough to judge it by.

    >>> text_of("<p>Fish &amp;\n<b>chips</b></p><p>Tea</p>")
    'Fish & chips\nTea'
    """
    blocks = _BLOCK_TAG.split(without_opaque(markup))
    lines = (decode_entities(_ANY_TAG.sub("", block)).split() for block in blocks if block)
    return "\n".join(map(" ".join, filter(None, lines)))


def size_of(text: str) -> int:
    """The length of a text in UTF-8, by which Japanese says about as much as the others."""
    return len(text.encode(errors="replace"))
