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
    # Every other string is a run. Those between are never read, so they may end before they start.
    offsets = np.zeros(2 * len(starts) + 2, np.int64)
    offsets[1:-1:2], offsets[2:-1:2] = starts, starts + lengths
    # Arrow reserves memory by the first and last offset.
    offsets[-1] = min(2 * total + total // 8, len(values))
    return taken(values, offsets, np.arange(1, 2 * len(starts), 2))


def taken(values: Array, offsets: Array, items: Array) -> Array:
    """Some of the runs between `offsets`, joined. As binary strings, Arrow copies one at a time.

    >>> taken(np.arange(9), np.array([0, 1, 7, 9]), np.array([2, 0])).tolist()
    [7, 8, 0]
    """
    buffers = [None, pa.py_buffer(offsets * values.itemsize), pa.py_buffer(values)]
    runs = pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)
    # `pa.array` would import pandas, where it is installed.
    chosen = runs.take(pa.Array.from_buffers(pa.int64(), len(items), [None, pa.py_buffer(items)]))
    _, ends, data = chosen.buffers()
    size = np.frombuffer(ends, np.int64, len(items) + 1)[-1]
    return np.frombuffer(data, values.dtype, size // values.itemsize)
