"""Texts as the spans that they keep of longer ones, which takes next to no room."""

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.base.columns.compiled import (
    Bytes,
    Integers,
    compiled,
    index,
    texts_of,
    utf8_of,
)
from newsmill.transforms.base.columns.texts import Flags

# The start and the end of each span in turn, in bytes.
SPANS = pa.list_(pa.uint32())

# A text that needs more spans than one for so many of its bytes is better stored as it is.
_BYTES_A_SPAN = 16


def spans_of(after: pa.Array, before: pa.Array, wanted: Flags) -> pa.Array:
    """For the `wanted` rows, the spans of `before` that make `after`. Null if there are none.

    >>> before, after = pa.array(["Share! " + "ab" * 20, "x"]), pa.array(["ab" * 20, "y"])
    >>> spans = spans_of(after, before, np.array([True, True]))
    >>> spans.is_valid().tolist(), kept_by(spans, before).tolist() == ["ab" * 20, "x"]
    ([True, False], True)
    """
    new, old = utf8_of(after), utf8_of(before)
    edges = np.empty(2 * (len(new[0]) // _BYTES_A_SPAN + len(after)), np.uint32)
    ends, is_found = np.zeros(len(after) + 1, np.int32), wanted.copy()
    _match(*new, *old, edges, ends, is_found)
    return pa.ListArray.from_arrays(ends, edges[: ends[-1]], mask=pa.array(~is_found))


def kept_by(spans: pa.Array, texts: pa.Array) -> pa.Array:
    """What the spans keep of each text. Where they are null, it is whole."""
    data, bounds = utf8_of(texts)
    counts = np.array(spans.value_lengths().fill_null(-1), np.int64)
    kept, ends = np.empty(len(data), np.uint8), np.zeros_like(bounds)
    _copy(data, bounds, np.array(spans.flatten(), np.int64), counts, kept, ends)
    return texts_of(kept[: ends[-1]], ends)


@compiled
def _match(
    new: Bytes,
    new_bounds: Integers,
    old: Bytes,
    old_bounds: Integers,
    edges: npt.NDArray[np.uint32],
    ends: npt.NDArray[np.int32],
    is_found: Flags,
) -> None:
    """Take each byte of a new text at its next place in the old one."""
    count = 0
    for row in range(len(is_found)):
        text, source = (
            new[new_bounds[row] : new_bounds[row + 1]],
            old[old_bounds[row] : old_bounds[row + 1]],
        )
        first, most = count, count + 2 * (len(text) // _BYTES_A_SPAN + 1)
        done = at = 0
        while is_found[row] and done < len(text):
            while at < len(source) and source[index(at)] != text[index(done)]:
                at += 1
            if at == len(source) or count == most:
                is_found[row], count = False, first
                break
            edges[count] = at
            while at < len(source) and done < len(text) and source[index(at)] == text[index(done)]:
                at, done = at + 1, done + 1
            edges[count + 1] = at
            count += 2
        ends[row + 1] = count


@compiled
def _copy(
    data: Bytes, bounds: Integers, edges: Integers, counts: Integers, kept: Bytes, ends: Integers
) -> None:
    edge = filled = 0
    for row in range(len(counts)):
        text = data[bounds[row] : bounds[row + 1]]
        for _ in range(1 if counts[row] < 0 else counts[row] // 2):
            piece = text
            if counts[row] >= 0:
                piece, edge = text[edges[edge] : edges[edge + 1]], edge + 2
            target = kept[filled : filled + len(piece)]
            for at in range(len(target)):
                target[at] = piece[at]
            filled += len(piece)
        ends[row + 1] = filled
