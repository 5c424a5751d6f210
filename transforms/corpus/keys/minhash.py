"""One-permutation MinHash: each gram is hashed once, and competes in one of 128 bins.

A signature keeps a byte of each bin's least hash. The share of equal bytes in two signatures
estimates the texts' similarity. Corpora store signatures, so a change needs a new hash version.
"""

from functools import cache

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.base.columns.compiled import (
    Bytes,
    Integers,
    compiled,
    index,
    unchecked,
    utf8_of,
)
from newsmill.transforms.base.columns.hashes import Words
from newsmill.transforms.corpus.keys.grams import hash_grams, mixed, room_for_grams

Signatures = npt.NDArray[np.uint8]

BINS = 128
# Two texts share a band with probability 0.99 at similarity 0.7, and 0.9999 at 0.8.
BANDS = 25
_BINS_A_BAND = 5

_EMPTY = 1 << 31


def signatures(folded: pa.Array) -> Signatures:
    """A row of `BINS` bytes for each folded text."""
    rows = np.empty((len(folded), BINS), np.uint8)
    data, bounds = utf8_of(folded)
    _sign(data, bounds, room_for_grams(bounds), _donors(), np.empty(BINS, np.int64), rows)
    return rows


def band_keys(rows: Signatures) -> Words:
    """A row of `BANDS` keys for each signature: a band's number and its bytes."""
    keys = np.zeros((len(rows), BANDS, 8), np.uint8)
    keys[:, :, :_BINS_A_BAND] = rows[:, : BANDS * _BINS_A_BAND].reshape(-1, BANDS, _BINS_A_BAND)
    keys[:, :, _BINS_A_BAND] = np.arange(BANDS)
    return keys.view("<u8").reshape(-1, BANDS)


@unchecked
def _sign(
    data: Bytes, bounds: Integers, grams: Integers, donors: Bytes, least: Integers, rows: Signatures
) -> None:
    for row in range(len(rows)):
        for cell in range(BINS):
            least[cell] = _EMPTY
        for at in range(hash_grams(data, bounds[row], bounds[row + 1], grams)):
            gram = grams[index(at)]
            slot = index(gram >> 57 & BINS - 1)
            least[slot] = min(least[slot], gram >> 25 & _EMPTY - 1)
        # A short text leaves bins empty. Each takes the first full one in an order of its own.
        for cell in range(BINS):
            value, attempt = least[cell], 0
            while value == _EMPTY:
                value, attempt = least[donors[cell, index(attempt)]], attempt + 1
            rows[row, cell] = value & 0xFF


@cache
def _donors() -> Bytes:
    """The bin from which an empty bin borrows its value, indexed by bin and attempt."""
    lots = np.arange(1, BINS * BINS + 1)
    _mix(lots)
    order = np.argsort(lots.view(np.uint64).reshape(BINS, BINS), axis=0)
    return np.ascontiguousarray(order.T, np.uint8)


@compiled
def _mix(words: Integers) -> None:
    for at in range(len(words)):
        words[at] = mixed(words[at])
