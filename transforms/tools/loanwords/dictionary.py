"""The notation: English words, then a marker that says which Japanese spelling they stand for."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

MARKERS = HIRAGANA, KANJI, KATAKANA = ("<jp1_token>", "<jp2_token>", "<jp3_token>")

_MARKER = re.compile("|".join(MARKERS))
_REPEATED_MARKER = re.compile(f"({_MARKER.pattern})\\1*")


class Entry(NamedTuple):
    """A Japanese word, its English and its marker. One without English stays whole, as it is."""

    japanese: str
    english: str = ""
    marker: str = ""


def escape(text: str) -> str:
    """Double each marker that the text itself holds, so that it is read back as text."""
    return _MARKER.sub(r"\g<0>\g<0>", text)


class Dictionary:
    """Writes Japanese words as English with a marker, and reads them back.

    No two entries may share both their English and their marker.
    """

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = {entry.japanese: entry for entry in entries}
        self._japanese = {
            (" " + english, marker): japanese
            for japanese, english, marker in self.entries.values()
            if english
        }
        self._longest = max((len(english) for english, _ in self._japanese), default=0)

    @property
    def reach(self) -> int:
        """How much of the text before a word can change the way it is read."""
        return self._longest

    def restore(self, text: str) -> str:
        """Turn marked English back into Japanese.

        A marker that follows no word of the dictionary, as a model may write one, stays.

        >>> Dictionary([Entry("グレープ", "grape", KATAKANA)]).restore("a grape<jp3_token>と grape")
        'aグレープと grape'
        """
        segments, done = [], 0
        for found in _REPEATED_MARKER.finditer(text):
            before, marker = text[done : found.start()], found[1]
            pairs, single = divmod(len(found[0]) // len(marker), 2)
            segments += [self._read_run(before, marker) if single else before, marker * pairs]
            done = found.end()
        return "".join([*segments, text[done:]])

    def _read_run(self, text: str, marker: str) -> str:
        """Restore the run of English words at the end of `text`, which `marker` follows.

        It reads backwards, the longest entry first, for as long as there is one.
        """
        words, end = [], len(text)
        while found := self._word_ending_at(text, end, marker):
            end, word = found
            words.append(word)
        return text[:end] + "".join(reversed(words)) if words else text + marker

    def _word_ending_at(self, text: str, end: int, marker: str) -> tuple[int, str] | None:
        start = text.find(" ", max(0, end - self._longest), end)
        while start >= 0:
            english = text[start:end]
            # The fallback lets one marker serve a run in which only some words have a variant.
            for key in ((english, marker), (english, KATAKANA)):
                if word := self._japanese.get(key):
                    return start, word
            start = text.find(" ", start + 1, end)
        return None

    def spell(self, before: str, run: Sequence[Entry]) -> str | None:
        """A run of words in English, with as few markers as let it be read back after `before`.

        None if no spelling is, as when `before` ends in a word of the dictionary.
        """
        written = ""
        while run:
            for length in range(len(run), 0, -1):
                if spelled := self._with_one_marker(before + written, run[:length]):
                    written, run = written + spelled, run[length:]
                    break
            else:
                return None
        return written

    def _with_one_marker(self, before: str, run: Sequence[Entry]) -> str | None:
        english = "".join([" " + entry.english for entry in run])
        japanese = "".join([entry.japanese for entry in run])
        # No English has a >, so this keeps every earlier marker out of the way.
        before = before.rpartition(">")[2]
        for marker in dict.fromkeys(entry.marker for entry in run):
            if self._read_run(before + english, marker) == before + japanese:
                return english + marker
        return None
