"""Counting characters, several times faster than Arrow does."""

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.compiled import Bytes, Integers, compiled, utf8_of


def lengths(texts: pa.Array) -> Integers:
    """
    >>> lengths(pa.array(["", "été", "雪"])).tolist()
    [0, 3, 1]
    """
    counts = np.empty(len(texts), np.int64)
    _count(*utf8_of(texts), counts)
    return counts


@compiled
def _count(data: Bytes, bounds: Integers, counts: Integers) -> None:
    for row in range(len(counts)):
        text, count = data[bounds[row] : bounds[row + 1]], 0
        for at in range(len(text)):
            count += text[at] & 0xC0 != 0x80
        counts[row] = count
