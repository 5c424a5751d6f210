"""Where a text has words of a dictionary."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from newsmill.transforms.stages.tokenizer.words import is_known, word_boundaries

_KATAKANA = "ァ-ヺー-ヾ\u3099\u309aｦ-ﾟ"
_KATAKANA_RUN = re.compile(f"[{_KATAKANA}]{{2,}}")
_NO_WORD_START = re.compile("[ァィゥェォッャュョヮンー\u3099\u309a]")
# In kana. A word of 1 or 2 is often part of another by chance, and one of 5 hardly ever.
_PLAUSIBLE, _UNMISTAKABLE = 3, 5


class Matcher:
    def __init__(self, words: Collection[str]) -> None:
        self._words = words
        self._beginnings = {word[:end] for word in words for end in range(1, len(word) + 1)}

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """The spans of the words in a text: from the left, the longest between two boundaries."""
        return self._longest_words(text, self._boundaries(text))

    def _longest_words(self, text: str, cuts: Sequence[int]) -> Iterator[tuple[int, int]]:
        first = 0
        while first < len(cuts):
            longest, last = first, first + 1
            while last < len(cuts) and (word := text[cuts[first] : cuts[last]]) in self._beginnings:
                longest = last if word in self._words else longest
                last += 1
            if longest > first:
                yield cuts[first], cuts[longest]
            first = max(longest, first + 1)

    def _boundaries(self, text: str) -> list[int]:
        """The analyser's word boundaries, mended in katakana, where it guesses at unknown words."""
        cuts = set(word_boundaries(text))
        for run in _KATAKANA_RUN.finditer(text):
            inner = [cut for cut in range(run.start() + 1, run.end()) if cut in cuts]
            edges = [run.start(), *inner, run.end()]
            for start, cut, end in zip(edges, inner, edges[2:], strict=False):
                if not self._could_meet(text[start:cut], text[cut:end]):
                    cuts.remove(cut)
            for start, end in pairwise(edges):
                cuts.update(start + cut for cut in self._joints(text[start:end]))
        return sorted(cuts)

    def _could_meet(self, left: str, right: str) -> bool:
        """Whether `left` and `right` are plausible as neighbouring words.

        They are not in アルミカン, which the analyser makes up from the scraps アル and ミカン.
        """
        return not _NO_WORD_START.match(right) and all(
            len(side) >= _PLAUSIBLE or side in self._words for side in (left, right)
        )

    def _joints(self, word: str) -> Iterator[int]:
        """The offsets around the long words in a new compound, which the analyser leaves whole."""
        if len(word) < _PLAUSIBLE + _UNMISTAKABLE or word in self._words or is_known(word):
            return
        starts = [cut for cut in range(len(word) + 1) if not _NO_WORD_START.match(word, cut)]
        room = len(word) - _PLAUSIBLE
        cuts = [cut for cut in starts if cut in (0, len(word)) or _PLAUSIBLE <= cut <= room]
        for start, end in self._longest_words(word, cuts):
            if end - start >= _UNMISTAKABLE:
                yield from (cut for cut in (start, end) if 0 < cut < len(word))
