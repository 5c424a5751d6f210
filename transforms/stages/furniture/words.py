"""Texts cut into segments and words, and the keys by which runs of words are counted.

A segment is a sentence, or a line that is none. Its words stand between two marks for its ends, so
a key tells the opening of a sentence from the same words inside one. Punctuation is no word. All
numbers and dates count as one word, and so do all addresses. In Japanese, a run of one script is
a word.
"""

import unicodedata
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal, NamedTuple

import numpy as np
import numpy.typing as npt
import pyarrow as pa
from babel.dates import get_day_names, get_month_names

from newsmill.transforms.base.columns.compiled import (
    Bytes,
    Integers,
    character_at,
    compiled,
    index,
    inlined,
    read_only,
    signed,
    unchecked,
    utf8_of,
)
from newsmill.transforms.base.columns.hashes import Words as Hashes
from newsmill.transforms.base.columns.texts import TEXT, Flags

# The words in a key, marks included. A short segment has one less, or two if it is no sentence, so
# that a template's few fixed words make a key.
_GRAM = 5
SHORT_SEGMENT = 12

Offsets = npt.NDArray[np.int32]

# The kinds of character. Those from `_LOWER` on make words.
_OTHER, _SPACE, _BREAK, _STOP, _WIDE_STOP, _CLOSER = range(6)
_LOWER, _UPPER, _DIGIT, _HIRAGANA, _KATAKANA, _KANJI = range(6, 12)

_OPENING, _CLOSING, _NUMBER, _ADDRESS = map(np.uint64, range(1, 5))
_LAST_WILDCARD = int(_ADDRESS)
_MIXER, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)
_LINE_FEED, _FULL_STOP, _COLON, _SLASH, _BLANK, _SMALL_A, _SMALL_Z = b"\n.:/ az"
_DATE_SLOTS, _DATE_SHIFT = 1 << 16, np.uint64(48)
_DATE_WORDS = "am pm AM PM Sept st nd rd th er 年 月 日 時 分 秒"


class Span(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True)
class Words:
    """The words of some texts. Places are byte offsets into `data`.

    What Python reads an item at a time is a memoryview, which is several times faster at that.
    """

    data: bytes
    # For each word:
    hashes: Hashes
    keys: Hashes  # of the run that starts here, or 0 if the segment ends too soon
    starts: memoryview
    ends: memoryview
    # For each segment:
    firsts: Integers  # the word that is its opening mark; one more entry ends the last
    is_sentence: Flags
    grams: Bytes  # the words in each of its keys
    # For each text, and one more for the end:
    first_segments: Integers
    bounds: memoryview

    def text(self, start: int, end: int) -> str:
        return self.data[start:end].decode()

    def are_lines(self, rows: Integers, starts: Integers, ends: Integers) -> Flags:
        """Which of these spans of bytes, each in a text, are all of a line."""
        data, bounds = read_only(self.data), np.asarray(self.bounds)
        opens = (starts == bounds[rows]) | (data[starts - 1] == _LINE_FEED)
        closes = (ends == bounds[rows + 1]) | (data.take(ends, mode="clip") == _LINE_FEED)
        return np.array(opens & closes)

    def segments_of(self, words: Integers) -> Integers:
        return self.firsts.searchsorted(words, side="right") - 1

    def rows_of(self, segments: Integers) -> Integers:
        return self.first_segments.searchsorted(segments, side="right") - 1

    def count(self, firsts: Integers, lasts: Integers) -> Integers:
        """How many words of each span are no marks."""
        return self._words_before(lasts) - self._words_before(firsts)

    def count_fixed(self, firsts: Integers, lasts: Integers) -> Integers:
        """How many are neither marks, nor numbers, nor addresses."""
        wildcards = self._wildcards.searchsorted(lasts) - self._wildcards.searchsorted(firsts)
        return np.array(lasts - firsts - wildcards)

    def end_a_sentence(self, firsts: Integers, lasts: Integers) -> Flags:
        """In which spans of words one ends."""
        ends = self.firsts[1:][self.is_sentence]
        return np.array(ends.searchsorted(firsts, "right") < ends.searchsorted(lasts, "right"))

    @cached_property
    def rows(self) -> Integers:
        """The text that each word is in."""
        sizes = np.diff(self.row_firsts)
        return np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def row_firsts(self) -> Integers:
        """The first word of each text, and one more entry for the end."""
        return self.firsts[self.first_segments]

    @cached_property
    def _wildcards(self) -> Integers:
        return np.flatnonzero(self.hashes <= _LAST_WILDCARD)

    def _words_before(self, words: Integers) -> Integers:
        segments = self.segments_of(words)
        return np.array(words - 2 * segments - (words > self.firsts[segments]))


def split_words(texts: pa.Array, skipped: Integers | None = None, *, lines: bool = False) -> Words:
    r"""Cut texts up, but for the first `skipped` bytes of each. With `lines`, a line is one word.

    >>> words = split_words(pa.array(["Dr. Lee left on 3 May 2026. So?\n雪が降る。"]))
    >>> spans = zip(words.starts, words.ends)
    >>> "|".join(words.text(start, end) for start, end in spans)
    '|Dr|Lee|left|on|3 May 2026|||So|||雪|が|降|る|'
    """
    words = _split(texts, skipped, _kinds(lines), _date_words())
    return replace(words, is_sentence=np.ones_like(words.is_sentence)) if lines else words


def title_bytes(titles: pa.Array, texts: pa.Array) -> Integers:
    """How many bytes of each text are its title's line. A body may open with the title instead."""
    sizes = np.zeros(len(texts), np.int64)
    _measure_titles(*utf8_of(titles), *utf8_of(texts), sizes)
    return sizes


def _split(texts: pa.Array, skipped: Integers | None, kinds: Bytes, dates: Hashes) -> Words:
    data, bounds = utf8_of(texts)
    begins = bounds[:-1] + (0 if skipped is None else skipped)
    # A line of one letter makes three words. Memory that is never written costs nothing.
    most = 2 * (len(data) + len(bounds))
    found, (starts, ends) = np.empty(most, np.uint64), np.empty((2, most), np.int32)
    firsts, is_sentence = np.empty(most // 2, np.int64), np.empty(most // 2, np.bool_)
    opening = np.empty(len(bounds), np.int64)
    _scan(data, begins, bounds, kinds, dates, found, starts, ends, firsts, is_sentence, opening)
    firsts, is_sentence = firsts[: opening[-1] + 1], is_sentence[: opening[-1]]
    sizes, n = np.diff(firsts), firsts[-1]
    fewer = (sizes <= SHORT_SEGMENT + 2) * (2 - is_sentence)
    grams = np.minimum(_GRAM - fewer, sizes).astype(np.uint8)
    _make_keys(found, firsts, grams, keys := np.zeros(n, np.uint64))
    by_word = found[:n], keys, starts[:n].data, ends[:n].data
    return Words(data.tobytes(), *by_word, firsts, is_sentence, grams, opening, bounds.data)


@cache
def _kinds(lines: bool) -> Bytes:
    """The kind of each character below U+10000. The last stands for all above."""
    if lines:
        kinds = np.full(1 << 16, _LOWER, np.uint8)
    else:
        by_category = {"Lu": _UPPER, "Lt": _UPPER, "Nd": _DIGIT, "Zs": _SPACE}
        by_category |= dict.fromkeys(("Ll", "Lm", "Lo", "Mn", "Mc"), _LOWER)
        categories = map(unicodedata.category, map(chr, range(1 << 16)))
        kinds = np.array([by_category.get(each, _OTHER) for each in categories], np.uint8)
        kinds[0x3041:0x3097], kinds[0x30A1:0x3100] = _HIRAGANA, _KATAKANA
        kinds[0xFF66:0xFFA0], kinds[0x3400:0xA000] = _KATAKANA, _KANJI
        for characters, kind in (
            ("々〆", _KANJI),
            ("・\ufe0f", _OTHER),
            ("\t", _SPACE),
            (".!?…", _STOP),
            ("。！？", _WIDE_STOP),
            ("\"'”“’»«)]」』）", _CLOSER),
        ):
            kinds[list(map(ord, characters))] = kind
    kinds[_LINE_FEED] = _BREAK
    return kinds


@cache
def _date_words() -> Hashes:
    """A hash table of the words that count as numbers."""
    names = _DATE_WORDS.split()
    widths: tuple[Literal["wide", "abbreviated"], ...] = ("wide", "abbreviated")
    for lang in ("en", "de", "de_AT", "fr"):
        names += get_day_names(locale=lang).values()
        names += (name for width in widths for name in get_month_names(width, locale=lang).values())
    table = np.zeros(_DATE_SLOTS, np.uint64)
    found = _split(pa.array(names, TEXT), None, _kinds(False), table).hashes
    found = found[found > _ADDRESS]
    table[found >> _DATE_SHIFT] = found
    return table


@inlined
def _kind_at(data: Bytes, kinds: Bytes, at: int) -> tuple[int, int, int]:
    code, after = character_at(data, at)
    return signed(kinds[index(min(code, 0xFFFF))]), code, after


@inlined
def _word_at(
    data: Bytes, kinds: Bytes, kind: int, code: int, at: int, end: int
) -> tuple[np.uint64, int]:
    """The hash and the end of the word whose first character has this kind and code."""
    value, script = np.uint64(0), max(kind, _UPPER)
    while True:
        value, was_lower = (value + np.uint64(code)) * _MIXER, kind == _LOWER
        # Most of a text is small letters and spaces, which need no looking up.
        while script == _UPPER and at < end and _SMALL_A <= data[index(at)] <= _SMALL_Z:
            value, at, was_lower = (value + np.uint64(data[index(at)])) * _MIXER, at + 1, True
        if at == end or (data[index(at)] == _BLANK and kinds[_BLANK] == _SPACE):
            break
        kind, code, after = _kind_at(data, kinds, at)
        # A capital after a small letter is where a crawler joined two texts.
        if kind < _LOWER or max(kind, _UPPER) != script or (was_lower and kind == _UPPER):
            break
        at = after
    if at + 2 < end and data[index(at)] == _COLON and data[at + 1] == data[at + 2] == _SLASH:
        while at < end and 32 < data[at] < 127:
            at += 1
        return _ADDRESS, at
    return (_NUMBER if script == _DIGIT else (value ^ value >> _HALF) * _MIXER), at


@inlined
def _ends_sentence(data: Bytes, kinds: Bytes, at: int, end: int, word: int, word_end: int) -> bool:
    """Whether a stop after this word, and the space at `at`, end a sentence. In doubt, no."""
    following = _kind_at(data, kinds, at + 1)[0] if at + 1 < end else _BREAK
    if following == _LOWER:
        return False
    if following > _DIGIT or data[word_end] != _FULL_STOP or word_end + 1 != at:
        return True
    # A full stop straight after a short word may be an abbreviation's, or an ordinal's.
    size, kind = word_end - word, _kind_at(data, kinds, word)[0]
    return size > 5 or (kind != _UPPER and size > 3)


@compiled
def _scan(
    data: Bytes,
    begins: Integers,
    bounds: Integers,
    kinds: Bytes,
    dates: Hashes,
    found: Hashes,
    starts: Offsets,
    ends: Offsets,
    firsts: Integers,
    is_sentence: Flags,
    first_segments: Integers,
) -> None:
    n = segments = 0
    for row in range(len(begins)):
        first_segments[row] = segments
        at, end = begins[row], bounds[row + 1]
        while at < end:
            first, stop = n, _OTHER
            start = filled = word = at
            n += 1
            while at < end:
                kind, code, after = _kind_at(data, kinds, at)
                if kind == _BREAK:
                    at = after
                    break
                if stop == _WIDE_STOP and kind not in (_WIDE_STOP, _CLOSER):
                    break
                if kind >= _LOWER:
                    value, after = _word_at(data, kinds, kind, code, after, end)
                    if dates[value >> _DATE_SHIFT] == value:
                        value = _NUMBER
                    if value != _NUMBER or n == first + 1 or found[n - 1] != _NUMBER:
                        found[index(n)], starts[index(n)] = value, at
                        n += 1
                    ends[index(n - 1)], word, filled, stop = after, at, after, _OTHER
                    if after < end and data[index(after)] == _BLANK and kinds[_BLANK] == _SPACE:
                        after += 1
                elif kind == _SPACE:
                    if start == at:
                        start = after
                    elif stop == _STOP and _ends_sentence(data, kinds, at, end, word, ends[n - 1]):
                        break
                else:
                    filled = after
                    if kind != _CLOSER and n > first + 1:
                        stop = kind
                at = after
            if n == first + 1:
                n = first
                continue
            found[first], starts[first], ends[first] = _OPENING, start, start
            found[n], starts[n], ends[n] = _CLOSING, filled, filled
            firsts[segments], is_sentence[segments] = first, stop != _OTHER
            n, segments = n + 1, segments + 1
    first_segments[len(begins)], firsts[segments] = segments, n


@unchecked
def _make_keys(found: Hashes, firsts: Integers, grams: Bytes, keys: Hashes) -> None:
    for segment in range(len(firsts) - 1):
        first, end = firsts[segment], firsts[segment + 1]
        size = signed(grams[segment])
        for word in range(first, end - size + 1):
            key = np.uint64(0)
            for each in range(word, word + size):
                key = (key ^ key >> _HALF ^ found[index(each)]) * _MIXER
            keys[index(word)] = key | np.uint64(1)


@compiled
def _measure_titles(
    titles: Bytes, title_bounds: Integers, texts: Bytes, bounds: Integers, sizes: Integers
) -> None:
    for row in range(len(sizes)):
        title, start, size = title_bounds[row], bounds[row], 0
        most = min(title_bounds[row + 1] - title, bounds[row + 1] - start)
        while size < most and titles[title + size] == texts[start + size]:
            size += 1
        ends_line = start + size == bounds[row + 1] or texts[start + size] == _LINE_FEED
        sizes[row] = size if ends_line and title + size == title_bounds[row + 1] else 0
