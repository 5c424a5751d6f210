"""The character 5-grams of folded text, as 64-bit hashes."""

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.compiled import (
    Bytes,
    Integers,
    character_at,
    compiled,
    index,
    inlined,
    unchecked,
    utf8_of,
)

GRAM = 5

# As signed numbers, which wrap around alike.
_STEP = 0x9E3779B97F4A7C15 - 2**64
_FINISH = 0xD6E8FEB86659FD93 - 2**64
_POWERS = tuple((pow(_STEP, GRAM - 1 - at, 2**64) + 2**63) % 2**64 - 2**63 for at in range(GRAM))


@inlined
def mixed(word: int) -> int:
    """Scramble a 64-bit word, so that every bit is spread over all of it."""
    word *= _FINISH
    return (word ^ (word >> 32 & 0xFFFFFFFF)) * _FINISH


@inlined
def hash_grams(data: Bytes, at: int, end: int, grams: Integers) -> int:
    """Write the hash of each gram to `grams`, and return their number. A short text is one gram."""
    count = 0
    while at < end:
        grams[index(count)], at = character_at(data, at)
        count += 1
    for missing in range(count, GRAM):
        grams[missing] = 0
    return _hash_points(grams[: max(count, GRAM)])


@unchecked
def _hash_points(points: Integers) -> int:
    """Replace each code point by the hash of the gram that it opens, several at a time."""
    count = len(points) - GRAM + 1
    for at in range(count):
        word = 0
        for step in range(GRAM):
            word += points[index(at + step)] * _POWERS[step]
        points[index(at)] = mixed(word)
    return count


def room_for_grams(bounds: Integers) -> Integers:
    return np.empty(np.diff(bounds).max(initial=0) + GRAM, np.int64)


class GramSets:
    """Compares folded texts by their sets of grams.

    The sets are made pair by pair, as they take eight times the room of the texts.
    """

    def __init__(self, folded: pa.Array) -> None:
        self._data, self._bounds = utf8_of(folded)
        self._grams = room_for_grams(self._bounds)
        self._table = np.zeros((4 << len(self._grams).bit_length(), 2), np.int64)
        self._turn = 0

    def compare(self, one: int, other: int) -> tuple[int, int, int]:
        """The number of distinct grams in each of two rows, and the number that they share."""
        self._turn += 4
        return _count(self._data, self._bounds, one, other, self._grams, self._table, self._turn)

    def similarity(self, one: int, other: int) -> float:
        """The Jaccard index of two rows' grams.

        >>> GramSets(pa.array(["abcdef", "abcdefgh"])).similarity(0, 1)
        0.5
        """
        first, second, shared = self.compare(one, other)
        return shared / (first + second - shared)


@compiled
def _count(
    data: Bytes, bounds: Integers, one: int, other: int, grams: Integers, table: Integers, turn: int
) -> tuple[int, int, int]:
    """Count the distinct grams of two texts, and the shared ones, in the hash table `table`.

    A row of it has a gram, and `turn` plus a bit for each side that has the gram.
    """
    size = 4
    while size < 2 * (bounds[one + 1] - bounds[one] + bounds[other + 1] - bounds[other]):
        size *= 2
    firsts = seconds = shared = 0
    for side, row in ((1, one), (2, other)):
        for at in range(hash_grams(data, bounds[row], bounds[row + 1], grams)):
            gram = grams[index(at)]
            slot = gram >> 32 & size - 1
            while table[slot, 1] > turn and table[slot, 0] != gram:
                slot = slot + 1 & size - 1
            sides = max(0, table[slot, 1] - turn)
            table[slot, 0], table[slot, 1] = gram, turn + (sides | side)
            firsts += side == 1 and sides == 0
            seconds += side == 2 and sides < 2
            shared += side == 2 and sides == 1
    return firsts, seconds, shared
