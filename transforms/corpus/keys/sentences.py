"""The hashes of a text's sentences, by which those are found that other documents have too."""

import numpy as np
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
from newsmill.transforms.base.columns.hashes import Words
from newsmill.transforms.corpus.keys.grams import mixed

# Shorter sentences are equal by chance.
_LEAST_BYTES = 40
# A key's lowest bits are the size of its sentence.
_SIZE_MASK = 0xFFF
_BREAK, _SPACE = ord("\n"), ord(" ")
# The last bytes of what may end a sentence.
_MAY_END = np.isin(np.arange(256), [each.encode()[-1] for each in "\n.!?。！？"]).astype(np.uint8)
_WIDE_ENDS = tuple(int.from_bytes(each.encode()) for each in "。！？")
_NARROW_ENDS = tuple(b".!?")


def sentence_keys(texts: pa.Array) -> pa.Array:
    """For each text, a list with a key for each of its sentences of 40 bytes or more.

    >>> said = "The pier reopens on Friday at noon, says the mayor."
    >>> one, other = sentence_keys(pa.array([f"Pier\\n{said}", f"Yes. {said} It is new."])).tolist()
    >>> one == other, sentence_sizes(np.array(one, np.uint64)).tolist()
    (True, [52])
    """
    data, bounds = utf8_of(texts)
    keys, ends = np.empty(len(data) // _LEAST_BYTES + 1, np.int64), np.zeros(len(bounds), np.int64)
    _hash(data, bounds, _MAY_END, keys, ends)
    return pa.ListArray.from_arrays(ends.astype(np.int32), keys[: ends[-1]].astype(np.uint64))


def sentence_sizes(keys: Words) -> Integers:
    """The bytes of each key's sentence, with one for the space after it."""
    return (keys & np.uint64(_SIZE_MASK)).astype(np.int64)


@inlined
def _ends_at(text: Bytes, at: int) -> bool:
    if text[at] in _NARROW_ENDS:
        return bool(text[at + 1] == _SPACE)
    if at < 2:
        return False
    return signed(text[at - 2]) << 16 | signed(text[at - 1]) << 8 | signed(text[at]) in _WIDE_ENDS


@compiled
def _hash(data: Bytes, bounds: Integers, may_end: Bytes, keys: Integers, ends: Integers) -> None:
    count = 0
    for row in range(len(bounds) - 1):
        text = data[bounds[row] : bounds[row + 1]]
        start = 0
        while start < len(text):
            at, word = start, 0
            while at < len(text) and text[index(at)] != _BREAK:
                byte = signed(text[index(at)])
                word, at = word * 257 + byte, at + 1
                if may_end[index(byte)] and at < len(text) and _ends_at(text, at - 1):
                    break
            if at - start >= _LEAST_BYTES:
                keys[count] = mixed(word) & ~_SIZE_MASK | min(_SIZE_MASK, at - start + 1)
                count += 1
            start = at
            while start < len(text) and text[index(start)] <= _SPACE:
                start += 1
        ends[row + 1] = count
