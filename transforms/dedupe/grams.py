"""The character 5-grams of folded text, as 64-bit hashes."""

import numpy as np

from newsmill.transforms.text.fold import fold
from newsmill.transforms.work.buckets import Words

GRAM = 5

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FINISH = np.uint64(0xD6E8FEB86659FD93)


def padded(folded: str) -> str:
    """A very short text is one gram."""
    return folded.ljust(GRAM, "\0")


def gram_hashes(text: str) -> Words:
    """One for each position at which a gram starts."""
    characters = np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.uint64)
    pairs = characters[:-1] * _STEP
    pairs += characters[1:]
    hashes = pairs[:-3] * np.uint64(int(_STEP) ** 2 % 2**64)
    hashes += pairs[2:-1]
    hashes *= _STEP
    hashes += characters[4:]
    return mixed(hashes)


def mixed(words: Words) -> Words:
    """Spread every bit over the word, in place."""
    words *= _FINISH
    words ^= words >> np.uint64(32)
    words *= _FINISH
    return words


def gram_set(text: str) -> Words:
    """The distinct grams of clean text, sorted."""
    hashes = np.sort(gram_hashes(padded(fold(text))))
    return hashes.compress(np.append(True, hashes[1:] != hashes[:-1]))


def shared_grams(one: Words, other: Words) -> int:
    fewer, more = (one, other) if len(one) <= len(other) else (other, one)
    return int(np.count_nonzero(more.take(more.searchsorted(fewer), mode="clip") == fewer))


def similarity(one: Words, other: Words) -> float:
    """The Jaccard index.

    >>> similarity(gram_set("ＡＢＣ def"), gram_set("abcdefgh"))
    0.5
    """
    shared = shared_grams(one, other)
    return shared / (len(one) + len(other) - shared)
