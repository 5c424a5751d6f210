"""Comparing all texts of a group with each other, by an inverted index of their 5-grams."""

from collections.abc import Iterator

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.base.columns.compiled import Bytes, Integers, compiled, index, utf8_of
from newsmill.transforms.corpus.keys.grams import hash_grams, room_for_grams

# An entry of the index is a gram's hash, with the row that has it in these lowest bits.
_ROW_MASK = 0xFFFF
_TEMPLATE_SAMPLE = 15
_COUNTS_AT_A_TIME = 1 << 22


class Overlaps:
    """How many distinct grams each of some folded texts has (`sizes`), and shares with the others.

    Only a text's differences from the group's template are indexed, since the template's own
    grams would each list every text.

    >>> overlaps = Overlaps(pa.array(["abcdefgh", "abcdefxy", "cdefxyz"]))
    >>> overlaps.sizes.tolist(), [shared.tolist() for shared in overlaps.with_earlier()]
    ([4, 4, 3], [[], [2], [0, 2]])
    """

    def __init__(self, folded: pa.Array) -> None:
        assert len(folded) <= _ROW_MASK
        template = _template(folded)
        self.sizes, self._n_differences = np.zeros((2, len(folded)), np.int64)
        # Pages that are never written take no memory, so this is lighter than joining pieces.
        entries, end = np.empty(folded.nbytes + len(folded) * len(template), np.int64), 0
        for row, grams in enumerate(_distinct_grams(folded)):
            differences = np.setxor1d(grams, template, assume_unique=True)
            self.sizes[row], self._n_differences[row] = len(grams), len(differences)
            entries[end : end + len(differences)] = differences | row
            end += len(differences)
        self._entries = entries[:end]
        self._entries.sort()

    def with_earlier(self, first: int = 0) -> Iterator[Integers]:
        """For each text from the row `first` on, the grams that it shares with each before it."""
        sizes, n_differences, rows = self.sizes, self._n_differences, len(self.sizes)
        step = _COUNTS_AT_A_TIME // rows
        for start in range(first, rows, step):
            counts = np.zeros((min(step, rows - start), rows), np.int32)
            _count_shared(self._entries, start, counts)
            for row, in_both in enumerate(counts, start):
                in_one_only = n_differences[row] + n_differences[:row] - 2 * in_both[:row]
                yield (sizes[row] + sizes[:row] - in_one_only) // 2


def _distinct_grams(folded: pa.Array) -> Iterator[Integers]:
    data, bounds = utf8_of(folded)
    room = room_for_grams(bounds)
    for row in range(len(folded)):
        grams = np.sort(room[: _hash(data, bounds[row], bounds[row + 1], room)] & ~_ROW_MASK)
        # Several times as fast as `np.unique`.
        yield grams[np.append(True, grams[1:] != grams[:-1])]


def _template(folded: pa.Array) -> Integers:
    """The grams that most texts of a sample have. Any other choice would give the same counts."""
    sample = folded.take(np.arange(0, len(folded), 1 + len(folded) // _TEMPLATE_SAMPLE))
    grams, counts = np.unique(np.concatenate([*_distinct_grams(sample)]), return_counts=True)
    common: Integers = grams[2 * counts > len(sample)]
    return common


@compiled
def _hash(data: Bytes, start: int, end: int, grams: Integers) -> int:
    return hash_grams(data, start, end, grams)


@compiled
def _count_shared(entries: Integers, first: int, counts: npt.NDArray[np.int32]) -> None:
    """Count in `counts[n, other]` the grams that the row `first + n` and an earlier one have."""
    start = 0
    for at in range(len(entries)):
        if (entries[at] ^ entries[start]) & ~_ROW_MASK:
            start = at
        row = (entries[at] & _ROW_MASK) - first
        if 0 <= row < len(counts):
            for earlier in range(start, at):
                counts[index(row), index(entries[index(earlier)] & _ROW_MASK)] += 1
