"""A quick first test for whether a key is among some, of which nearly all keys are not."""

import numpy as np

from newsmill.transforms.base.columns import hashes
from newsmill.transforms.base.columns.compiled import Integers

_SLOTS_A_KEY = 32


class KeySet:
    """A Bloom filter with one hash: the leading bits of a key."""

    def __init__(self, keys: hashes.Words) -> None:
        bits = min(27, (_SLOTS_A_KEY * len(keys) + 1).bit_length())
        self._shift, self._slots = np.uint64(64 - bits), np.zeros(1 << bits, np.bool_)
        self._slots[(keys >> self._shift).view(np.int64)] = True

    def may_hold(self, keys: hashes.Words) -> Integers:
        """The positions of all keys that are in the set, and of a few others. 0 is no key."""
        return np.flatnonzero(self._slots[(keys >> self._shift).view(np.int64)] & (keys > 0))
