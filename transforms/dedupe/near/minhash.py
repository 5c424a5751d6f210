"""One-permutation MinHash: each gram is hashed once, and competes in one of 128 bins.

A signature keeps a byte of each bin's least hash. The share of equal bytes in two signatures
estimates the texts' similarity. Corpora store signatures, so a change needs a new hash version.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import numpy.typing as npt

from newsmill.transforms.batches import pack
from newsmill.transforms.dedupe.grams import GRAM, gram_hashes, mixed, padded
from newsmill.transforms.work.buckets import Words

Signatures = npt.NDArray[np.uint8]

BINS = 128
# Two texts share a band with probability 0.99 at similarity 0.7, and 0.9999 at 0.8.
BANDS = 25
_BINS_A_BAND = 5

_EMPTY = np.iinfo(np.uint32).max
# Few enough for the hashes to stay in the processor's cache.
_CHARACTERS_A_BATCH = 32_768


def signatures(folded: Sequence[str]) -> Signatures:
    """A row of `BINS` bytes for each folded text."""
    batches = pack(map(padded, folded), len, _CHARACTERS_A_BATCH)
    least = np.concatenate([np.empty(0, np.uint32), *map(_least_hashes, batches)])
    return _filled(least).astype(np.uint8).reshape(-1, BINS)


def band_keys(rows: Signatures) -> Words:
    """A row of `BANDS` keys for each signature: a band's number and its bytes."""
    keys = np.zeros((len(rows), BANDS, 8), np.uint8)
    keys[:, :, :_BINS_A_BAND] = rows[:, : BANDS * _BINS_A_BAND].reshape(-1, BANDS, _BINS_A_BAND)
    keys[:, :, _BINS_A_BAND] = np.arange(BANDS)
    return keys.view("<u8").reshape(-1, BANDS)


def _least_hashes(texts: list[str]) -> npt.NDArray[np.uint32]:
    lengths = np.array([len(text) for text in texts])
    hashes = gram_hashes("".join(texts) + "\0" * (GRAM - 1))
    cells = np.repeat(np.arange(len(texts)) * BINS, lengths)
    cells += (hashes >> np.uint64(57)).view(np.int64)
    values = (hashes >> np.uint64(24)).astype(np.uint32) >> 1
    # These grams reach into the next text.
    values[np.cumsum(lengths)[:, None] - np.arange(1, GRAM)] = _EMPTY
    least = np.full(len(texts) * BINS, _EMPTY, np.uint32)
    np.minimum.at(least, cells, values)
    return least


def _filled(least: npt.NDArray[np.uint32]) -> npt.NDArray[np.uint32]:
    """A short text leaves bins empty. Each takes the first full one in an order of its own."""
    filled = least.copy()
    empty = np.flatnonzero(least == _EMPTY)
    for steps in _steps_to_donors():
        if not len(empty):
            break
        donated = least[empty + steps[empty % BINS]]
        filled[empty] = donated
        empty = empty[donated == _EMPTY]
    return filled


@cache
def _steps_to_donors() -> npt.NDArray[np.int64]:
    """By attempt and bin."""
    lots = mixed(np.arange(1, BINS * BINS + 1, dtype=np.uint64)).reshape(BINS, BINS)
    return np.argsort(lots, axis=0) - np.arange(BINS)
