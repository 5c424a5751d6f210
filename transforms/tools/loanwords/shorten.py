"""Replacing words wherever that saves tokens."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from newsmill.transforms.text.languages import has_japanese
from newsmill.transforms.tools.inspection.formats.tokenizer import Tokenizer
from newsmill.transforms.tools.loanwords.dictionary import Dictionary, Entry, escape
from newsmill.transforms.tools.loanwords.matches import Matcher

# Characters on each side of a word, among which its tokens are counted.
_CONTEXT = 12
# Choosing among a chain's words takes time that grows as their square.
_LONGEST_CHAIN = 16


class Shortened(NamedTuple):
    text: str
    replaced: list[Entry]


class _Chain(NamedTuple):
    """Words of the dictionary with nothing between them."""

    start: int
    end: int
    words: list[Entry]


class Shortener:
    """Replaces words with English where that saves tokens. `tokenizer` has one for each marker."""

    def __init__(self, dictionary: Dictionary, tokenizer: Tokenizer) -> None:
        self._dictionary, self._tokenizer = dictionary, tokenizer
        self._matcher = Matcher(dictionary.entries)
        self._memory = max(_CONTEXT, dictionary.reach)

    def shorten(self, original: str) -> Shortened:
        text = escape(original)
        segments, replaced, done, before = [], [], 0, ""
        for start, end, words in self._chains(text):
            before = (before + text[done:start])[-self._memory :]
            written, chosen = self._shortest(before, words, text[end : end + _CONTEXT])
            segments += [text[done:start], written]
            replaced += chosen
            done, before = end, before + written
        if not replaced:
            return Shortened(text, [])
        result = "".join([*segments, text[done:]])
        plain, short = self._encode(text), self._encode(result)
        # Each choice saw only its neighbours, and the promises are about the whole.
        if len(short) >= len(plain) or not self._decode_alike(short, plain):
            return Shortened(text, [])
        return Shortened(result, replaced)

    def _chains(self, text: str) -> Iterator[_Chain]:
        chain = _Chain(0, 0, [])
        for start, end in self._matcher.spans(text) if has_japanese(text) else ():
            if not (entry := self._dictionary.entries[text[start:end]]).english:
                continue
            if start != chain.end or len(chain.words) == _LONGEST_CHAIN:
                yield from [chain] if chain.words else []
                chain = _Chain(start, end, [])
            chain = _Chain(chain.start, end, [*chain.words, entry])
        yield from [chain] if chain.words else []

    def _shortest(self, before: str, words: Sequence[Entry], after: str) -> tuple[str, list[Entry]]:
        """A short spelling of a chain, and the words that it puts into English.

        It starts from all words in English, and takes back each one that saves nothing.
        """

        def attempt(english: frozenset[int]) -> tuple[list[int], str, frozenset[int]]:
            written, english = self._written(before, words, english)
            return self._encode(before[-_CONTEXT:] + written + after), written, english

        plain_ids, plain, _ = unchanged = attempt(frozenset())
        ids, written, english = attempt(frozenset(range(len(words))))
        for index in sorted(english):
            other = attempt(fewer) if (fewer := english - {index}) else unchanged
            if len(other[0]) <= len(ids):
                ids, written, english = other
        if len(ids) >= len(plain_ids) or not self._decode_alike(ids, plain_ids):
            return plain, []
        return written, [words[index] for index in sorted(english)]

    def _written(
        self, before: str, words: Sequence[Entry], english: frozenset[int]
    ) -> tuple[str, frozenset[int]]:
        """The chain with the chosen words in English, less those that could not be read back."""
        written = ""
        for chosen, group in groupby(range(len(words)), english.__contains__):
            indices = list(group)
            run = [words[index] for index in indices]
            spelled = self._dictionary.spell(before + written, run) if chosen else ""
            if spelled is None:
                return self._written(before, words, english - {indices[0]})
            written += spelled or "".join([entry.japanese for entry in run])
        return written, english

    def _encode(self, text: str) -> list[int]:
        # Python's strings can hold half a character, and no tokenizer's can.
        return self._tokenizer.encode(text.encode(errors="replace").decode())

    def _decode_alike(self, short: list[int], plain: list[int]) -> bool:
        """Whether both lists of ids decode and restore to the same text.

        A tokenizer that tidies spaces can drop the one before a word, or add one to a marker.
        """
        restore, decode = self._dictionary.restore, self._tokenizer.decode
        return restore(decode(short)) == restore(decode(plain))
