"""Applying a per-character rule to a column, by a lookup table filled as characters turn up."""

import unicodedata
from collections.abc import Callable

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.base.columns.compiled import (
    CODE_POINTS,
    Bytes,
    Integers,
    character_at,
    compiled,
    index,
    signed,
    texts_of,
    utf8_of,
)
from newsmill.transforms.base.columns.texts import Flags

# An entry has the number of bytes plus one in its lowest byte, and up to seven bytes above it.
_UNKNOWN, _UNFIT = 0, -1
_MOST_BYTES = 7


def stands_alone(character: str) -> bool:
    """Whether normalization never joins a character to, or moves it past, what comes before it.

    >>> [stands_alone(each) for each in "éパ\\u0301ﾟ"]
    [True, True, False, False]
    """
    first = unicodedata.normalize("NFKD", character)[0]
    if "\ufe00" <= first <= "\ufe0f":  # variation selectors, as after an emoji
        return True
    # Hangul's letters join, and so do the vowels of Kirat Rai.
    joins = "\u1160" <= first <= "\u11ff" or "\U00016d63" <= first <= "\U00016d6a"
    return not joins and not unicodedata.category(first).startswith("M")


class CharacterMap:
    """Applies `rule` to a column of texts by looking up each character.

    `rule` must treat a text's characters one by one, as long as each `stands_alone`.
    """

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule
        self._entries = np.zeros(CODE_POINTS, np.int64)

    def __call__(self, texts: pa.Array, most: Integers | None = None) -> tuple[pa.Array, Flags]:
        """The rule's results for the first `most` characters, and a mask of texts that got none."""
        data, bounds = utf8_of(texts)
        limits = np.diff(bounds) if most is None else np.array(most, np.int64)
        mapped = np.empty(_MOST_BYTES * len(data), np.uint8)
        ends, left = np.zeros_like(bounds), np.zeros(len(texts), np.bool_)
        progress = np.zeros(2, np.int64)
        while _map(self._entries, data, bounds, limits, mapped, ends, left, progress):
            row = int(progress[0])
            unknown = data[progress[1] : bounds[row + 1]].tobytes().decode()[: limits[row]]
            for character in set(unknown):
                if self._entries[ord(character)] == _UNKNOWN:
                    self._entries[ord(character)] = self._entry(character)
        return texts_of(mapped[: ends[-1]].copy(), ends), left

    def _entry(self, character: str) -> int:
        result = self._rule(character).encode()
        if len(result) > _MOST_BYTES or not stands_alone(character):
            return _UNFIT
        return int.from_bytes(bytes([len(result) + 1]) + result, "little", signed=True)


@compiled
def _map(
    entries: npt.NDArray[np.int64],
    data: Bytes,
    bounds: Integers,
    limits: Integers,
    mapped: Bytes,
    ends: Integers,
    left: Flags,
    progress: Integers,
) -> bool:
    """Write the mapped texts to `mapped`. Returns whether it stopped at an unknown character.

    That character's row and position are then in `progress`.
    """
    for row in range(progress[0], len(left)):
        at, end, count = signed(bounds[row]), signed(bounds[row + 1]), signed(ends[row])
        wanted = signed(limits[row])
        while at < end and wanted:
            point, after = character_at(data, at)
            entry = signed(entries[index(point)])
            size = (entry & 0xFF) - 1
            if index(size) <= 1:
                mapped[index(count)] = entry >> 8
            elif entry == _UNKNOWN:
                progress[0], progress[1] = row, at
                return True
            elif entry == _UNFIT:
                left[row], count = True, signed(ends[row])
                break
            else:
                for byte in range(size):
                    mapped[index(count + byte)] = entry >> 8 * byte + 8
            at, count, wanted = after, count + size, wanted - 1
        ends[row + 1] = count
    return False
