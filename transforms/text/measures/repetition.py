"""How much of a text says again what it has said."""

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.compiled import (
    Bytes,
    Integers,
    index,
    signed,
    unchecked,
    utf8_of,
)
from newsmill.transforms.text.measures.characters import Shares

# About six words, or eleven Japanese characters: bytes say about as much in any script.
_WINDOW = 32
# Only the windows are looked up whose hash is among the lowest quarter, and two copies agree on
# which those are.
_LOOKED_UP = -(2**62)
_STEP = 0x9E3779B97F4A7C15 - 2**64
_LEAVING = (pow(_STEP, _WINDOW + 1, 2**64) + 2**63) % 2**64 - 2**63
_BLOCK = 4096


def repeated_shares(texts: pa.Array) -> Shares:
    """The share of each text's bytes that lie in a stretch of 32 or more which it had before.

    >>> line = "The pier reopens on Friday at noon, says the mayor. "
    >>> repeated_shares(pa.array([line, line * 2, line * 10, "雪" * 200, ""])).round(1).tolist()
    [0.0, 0.5, 0.9, 1.0, 0.0]
    """
    data, bounds = utf8_of(texts)
    sizes, repeated = np.diff(bounds), np.zeros(len(texts), np.int64)
    cells = np.zeros(2 << int(sizes.max(initial=0)).bit_length(), np.int64)
    keys, ends = np.zeros((2, _BLOCK), np.int64)
    _count(data, bounds, cells, keys, ends, repeated)
    return np.array(repeated / np.maximum(1, sizes))


@unchecked
def _count(
    data: Bytes, bounds: Integers, cells: Integers, keys: Integers, ends: Integers, found: Integers
) -> None:
    """`cells` is a hash table that forgets on a collision. `keys` and `ends` are for a block."""
    for row in range(len(found)):
        text = data[bounds[row] : bounds[row + 1]]
        mask, rolling, covered = 63, 0, 0
        while mask < len(text):
            mask += mask + 1
        for at in range(min(_WINDOW, len(text))):
            rolling = (rolling + signed(text[at])) * _STEP
        for start in range(_WINDOW, len(text), _BLOCK):
            count = 0
            for at in range(start, min(start + _BLOCK, len(text))):
                gone = signed(text[index(at - _WINDOW)]) * _LEAVING
                rolling = rolling * _STEP + (signed(text[index(at)]) * _STEP - gone)
                keys[index(count)], ends[index(count)] = rolling, at + 1
                # A short period has few windows, of which none may be low.
                count += (rolling < _LOOKED_UP) | (at & 15 == 0)
            for each in range(count):
                key, end = keys[index(each)], ends[index(each)]
                cell = index((key ^ key >> 29) * _STEP >> 32 & mask)
                if cells[cell] == key + row + 1:
                    found[row] += end - max(covered, end - _WINDOW)
                    covered = end
                cells[cell] = key + row + 1
