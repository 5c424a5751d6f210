"""Quickly ruling out the keys that occur only once, which most do."""

import numpy as np
import numpy.typing as npt

from newsmill.transforms.base.columns.compiled import Bytes, Integers, compiled, index

_MIXERS = np.array([0xD6E8FEB86659FD93, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)


def may_repeat(keys: npt.NDArray[np.uint64]) -> Integers:
    """The rows of all repeated keys, and of a few in a thousand of the unique ones.

    >>> may_repeat(np.array([7, 8, 7], np.uint64)).tolist()
    [0, 2]
    """
    rows, bits = np.arange(len(keys)), (4 * len(keys) + 256).bit_length()
    for mixer in _MIXERS:
        cells = (keys * mixer >> np.uint64(64 - bits)).view(np.int64)
        shared = np.empty(len(keys), np.bool_)
        _find_shared(cells, np.zeros(1 << bits - 2, np.uint8), shared)
        rows, keys = rows[shared], keys[shared]
    return rows


@compiled
def _find_shared(cells: Integers, marks: Bytes, shared: npt.NDArray[np.bool_]) -> None:
    """Flag the rows whose cell another row has too. `marks` has two bits a cell: met, met again."""
    for cell in cells:
        byte, met = index(cell >> 2), 1 << 2 * (cell & 3)
        marks[byte] |= met | (marks[byte] & met) << 1
    for row in range(len(cells)):
        shared[row] = marks[index(cells[row] >> 2)] >> 2 * (cells[row] & 3) & 2
