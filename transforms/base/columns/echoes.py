"""Quickly ruling out the texts in which no line is said twice, which most are."""

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.base.columns.compiled import (
    Bytes,
    Integers,
    compiled,
    index,
    inlined,
    signed,
    utf8_of,
)

# A line is known by the 40 bytes in its middle. Each of their 8 stretches of 32 bytes is looked
# for, so that it is enough to look at every eighth place of the text.
_MIDDLE, _PROBE, _STRIDE = 40, 32, 8
_CELLS = 1 << 14
_MOST_LINES = _CELLS // _STRIDE // 4


def may_echo(texts: pa.Array, least_bytes: int) -> npt.NDArray[np.bool_]:
    r"""Which texts may have the middle of a line in a second place. Shorter lines do not count.

    >>> line = "The pier reopens on Friday at noon, says the mayor."
    >>> may_echo(pa.array([f"T\n{line}\nShe said: {line}", line * 3 + "\nOr", line]), 50).tolist()
    [True, True, False]
    """
    data, bounds = utf8_of(texts)
    ends = np.sort(np.concatenate([np.flatnonzero(data == ord("\n")), bounds]), kind="stable")
    is_long = np.diff(ends) >= max(least_bytes, _MIDDLE + 1)
    # A text's first line counts only if it is twice as long: bodies often repeat their title.
    is_long &= (np.diff(ends) >= 2 * least_bytes) | ~np.isin(ends[:-1], bounds, kind="sort")
    middles = ((ends[:-1] + 1 + ends[1:] - _MIDDLE) // 2)[is_long]
    firsts = middles.searchsorted(bounds)
    found: npt.NDArray[np.bool_] = np.diff(firsts) > _MOST_LINES
    _find(data, bounds, middles, firsts, np.full(_CELLS, -1, np.int64), found)
    return found


@inlined
def _cell(data: Bytes, at: int) -> int:
    key = 0
    for step in (0, 7, 13, 20, 26, 31):
        key = key << 8 | signed(data[index(at + step)])
    return key * 0x2545F4914F6CDD1D >> 40 & _CELLS - 1


@inlined
def _are_equal(data: Bytes, one: int, other: int) -> bool:
    step = 0
    while step < _PROBE and data[index(one + step)] == data[index(other + step)]:
        step += 1
    return step == _PROBE


@compiled
def _find(
    data: Bytes,
    bounds: Integers,
    middles: Integers,
    firsts: Integers,
    cells: Integers,
    found: npt.NDArray[np.bool_],
) -> None:
    """Flag the texts. `cells` is a hash table of probes, where those of earlier texts are void."""
    for row in range(len(found)):
        start, end = bounds[row], bounds[row + 1]
        if found[row] or firsts[row] == firsts[row + 1]:
            continue
        for middle in middles[firsts[row] : firsts[row + 1]]:
            for at in range(middle, middle + _STRIDE):
                cell = _cell(data, at)
                while cells[cell] >= start:
                    cell = (cell + 1) & _CELLS - 1
                cells[cell] = at
        at = start
        while at <= end - _PROBE and not found[row]:
            cell = _cell(data, at)
            while cells[cell] >= start and not found[row]:
                found[row] = cells[cell] != at and _are_equal(data, cells[cell], at)
                cell = (cell + 1) & _CELLS - 1
            at += _STRIDE
