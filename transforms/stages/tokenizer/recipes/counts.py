"""The sample as distinct words with their counts, which is all that a trainer needs of it."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from zlib import crc32

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.settings.tokenizer import TokenizerSettings
from newsmill.transforms.stages.tokenizer.normalization import SPACE, normalizer

# Longer than any word or clause. The trainer skips very long lines, and the analyser fails on them.
MAX_WORD_CHARS = 1_000
# The trainer lets no piece cross this character.
BARRIER = "\x1f"

# A tab would end the trainer's field, and it skips every line that holds U+2585.
_UNTRAINABLE = "\t\u2585"
_LETTERS = ("AZ", "az", "ÀÖ", "Øö", "øÿ", "ぁゖ", "ァヺ", "ーー", "一鿕")
_SIGNS = ("\n\n", "!@", "[`", "{~", "««", "»»", "‐‧", "、。", "〈】", "・・")
_BATCH_ROWS = 20_000
_SCHEMA = pa.schema({"word": pa.large_string(), "count": pa.int64()})


class Counts:
    """Distinct words, each with the sum of its counts."""

    def __init__(self, batches: Iterable[tuple[pa.Array | list[str], npt.ArrayLike]]) -> None:
        self._table = _summed(batches)
        self.total: int = pc.sum(self._table["count"], min_count=0).as_py()

    def __iter__(self) -> Iterator[tuple[str, int]]:
        for words, counts in self.batches():
            yield from zip(words, counts.tolist(), strict=True)

    def batches(self) -> Iterator[tuple[list[str], npt.NDArray[np.int64]]]:
        for batch in self._table.to_batches(_BATCH_ROWS):
            yield batch["word"].to_pylist(), batch["count"].to_numpy()

    def thinned(self, size: int) -> "Counts":
        """A copy that keeps about `size` bytes of the words seen once, and all other words.

        The words kept are weighted to stand for those left out.
        """
        once = self._table.filter(pc.field("count") == 1)["word"]
        step = 1 + pc.sum(pc.binary_length(once), min_count=0).as_py() // size
        return Counts(_every(step, words, counts) for words, counts in self.batches())


def count_words(texts: Iterable[str], settings: TokenizerSettings) -> Counts:
    """Count the words of the normalized sample, cut where no piece can reach across."""
    # No rule of normalization reaches across a space, so each distinct stretch needs it only once.
    stretches = Counts(_between_spaces(iter(texts)))
    normalize = normalizer(settings).Normalize
    lone_space = SPACE if settings.normalization == "identity" else ""
    return Counts(
        _words([normalize(each) or lone_space for each in batch], counts)
        for batch, counts in stretches.batches()
    )


def _summed(batches: Iterable[tuple[pa.Array | list[str], npt.ArrayLike]]) -> pa.Table:
    tables = [pa.table(list(batch), schema=_SCHEMA) for batch in batches]
    table = pa.concat_tables([_SCHEMA.empty_table(), *tables])
    # Several times faster than Arrow's `group_by`.
    words = table["word"].combine_chunks().dictionary_encode()
    counts = np.bincount(words.indices.to_numpy(), table["count"].to_numpy()).astype(np.int64)
    return pa.table([words.dictionary, counts], schema=_SCHEMA)


def _every(
    step: int, words: list[str], counts: npt.NDArray[np.int64]
) -> tuple[pa.Array, npt.ArrayLike]:
    kept = (counts > 1) | [crc32(word.encode()) % step == 0 for word in words]
    return pa.array(words).filter(kept), np.where(counts > 1, counts, step)[kept]


def _between_spaces(texts: Iterator[str]) -> Iterator[tuple[pa.Array, pa.Array]]:
    while batch := list(islice(texts, _BATCH_ROWS // 4)):
        counted = pc.split_pattern(pa.array(batch, pa.large_string()), " ").values.value_counts()
        yield counted.field("values"), counted.field("counts")


def _words(stretches: list[str], counts: npt.NDArray[np.int64]) -> tuple[pa.Array, npt.ArrayLike]:
    """Cut before each space, and between a letter and a digit or sign.

    SentencePiece joins neither, so the cuts change no model. They let Japanese clauses repeat.
    """
    text = "".join(stretches)
    for character in _UNTRAINABLE:
        text = text.replace(character, BARRIER)
    points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    sides = _sides()[points]
    opens = points == ord(SPACE)
    opens[1:] |= sides[1:] * sides[:-1] < 0
    # Where a word would grow too long.
    starts = np.flatnonzero(opens)
    lengths = np.diff(starts, append=len(points))
    for long in np.flatnonzero(lengths > MAX_WORD_CHARS):
        opens[starts[long] : starts[long] + lengths[long] : MAX_WORD_CHARS] = True
    utf8 = text.encode()
    first_bytes = np.flatnonzero(np.frombuffer(utf8, np.uint8) & 0xC0 != 0x80)
    offsets = np.append(first_bytes[opens], len(utf8))
    words = pa.LargeStringArray.from_buffers(len(offsets) - 1, *map(pa.py_buffer, (offsets, utf8)))
    return words, np.repeat(counts, list(map(len, stretches)))[opens]


@cache
def _sides() -> npt.NDArray[np.int8]:
    """By code point: 1 for a common letter, -1 for a common digit or sign, and otherwise 0."""
    sides = np.zeros(0x110000, np.int8)
    for side, ranges in ((1, _LETTERS), (-1, _SIGNS)):
        for first, last in map(tuple, ranges):
            sides[ord(first) : ord(last) + 1] = side
    return sides
