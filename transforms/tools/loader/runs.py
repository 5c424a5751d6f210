"""Many short runs of an array, each given by its start and length."""

import numpy as np
import pyarrow as pa

from newsmill.transforms.tools.loader.choice import Array


def indices(starts: Array, lengths: Array) -> Array:
    """The indices in the runs.

    >>> indices(np.array([6, 1]), np.array([3, 2])).tolist()
    [6, 7, 8, 1, 2]
    """
    found = np.repeat(starts - (lengths.cumsum(dtype=np.int64) - lengths), lengths)
    found += np.arange(len(found))
    return found


def joined(values: Array, starts: Array, lengths: Array) -> Array:
    """The values in the runs, one run after another.

    >>> joined(np.arange(9), np.array([6, 1, 1]), np.array([3, 0, 2])).tolist()
    [6, 7, 8, 1, 2]
    """
    total = int(lengths.sum())
    # Arrow copies a binary string at a time, several times as fast as NumPy joins slices. Every
    # other string is a run. Those between are never read, so they may end before they start.
    offsets = np.zeros(2 * len(starts) + 2, np.int64)
    offsets[1:-1:2], offsets[2:-1:2] = starts, starts + lengths
    # Arrow reserves memory by the first and last offset.
    offsets[-1] = min(2 * total + total // 8, len(values))
    offsets *= values.itemsize
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(values)]
    strings = pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)
    # `pa.array` would import pandas, where it is installed.
    items = pa.py_buffer(np.arange(1, 2 * len(starts), 2))
    taken = strings.take(pa.Array.from_buffers(pa.int64(), len(starts), [None, items]))
    return np.frombuffer(taken.buffers()[2], values.dtype, total)
