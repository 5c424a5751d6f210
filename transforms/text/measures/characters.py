"""The shares of a text's characters that are letters, digits or garbled. Spaces do not count."""

from functools import cache
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.compiled import (
    Bytes,
    Integers,
    character_at,
    index,
    signed,
    unchecked,
    utf8_of,
)
from newsmill.transforms.base.columns.texts import TEXT, matching

Shares = npt.NDArray[np.float64]

_ADDRESS = r"https?://[!-~]+"
_SECOND_BYTE = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_GARBLE = "|".join(
    (
        # Lost in decoding, or in encoding.
        r"[\x{fffd}\x{e000}-\x{f8ff}]|\?{4,}(?:[ ,.]{1,2}\?{2,})+|\?{8,}",
        # UTF-8 that was read as Windows-1252 or as Shift_JIS, and Shift_JIS read as Windows-1252.
        f"[ÂÃÐÑ]{_SECOND_BYTE}|[âã-é]{_SECOND_BYTE}{{2}}|ã[‚ƒ]|[縺繧繝].|(?:‚[Ÿ¡-ñ]|ƒ[@-~]){{2,}}",
        # EUC-JP that was read as Shift_JIS.
        "[｡-ﾟ]*(?:[､･][ｦ-ﾟ]){2,}[｡-ﾟ]*",
    )
)
# Each match of that pattern has one of these.
_ODD = r"[\x{fffd}\x{e000}-\x{f8ff}\x80-\xaa\xac-\xba\xbc-\xbf€‚ƒ†‡ˆ‰Š‹ŒŽ˜™š›žŸÂÃÐÑãâ縺繧繝､･]"
_KINDS = (r"[^\s\pZ]", r"[\pL\pM]", r"\pN", _ODD)
# Beyond lie only tags, selectors and private use.
_ASSIGNED = 0x33500
# The four counts of a stretch of text are added up in one number.
_BITS = 15


class Makeup(NamedTuple):
    """For each text: the shares of letters outside addresses, of digits, and of garble."""

    letters: Shares
    digits: Shares
    garble: Shares


def makeup(texts: pa.Array) -> Makeup:
    r"""
    >>> found = makeup(pa.array(["雪 5 cm", "Ok http://a.b", "Ã©tÃ© \ufffd"]))
    >>> [shares.round(2).tolist() for shares in found]
    [[0.75, 0.17, 0.5], [0.25, 0.0, 0.0], [0.0, 0.0, 0.83]]
    """
    visible, letters, digits, odd = _counts(texts)
    has_address, has_marks = matching(texts, "://"), matching(texts, r"\?\?\?\?")
    letters[has_address] = _counts(_without(texts.filter(has_address), _ADDRESS))[1]
    garble, in_doubt = np.zeros_like(visible), has_marks | (odd > 0)
    garble[in_doubt] = visible[in_doubt] - _counts(_without(texts.filter(in_doubt), _GARBLE))[0]
    return Makeup(*(count / np.maximum(1, visible) for count in (letters, digits, garble)))


def _without(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.replace_substring_regex(texts, pattern, "")


def _counts(texts: pa.Array) -> Integers:
    """A row for each of `_KINDS`: how many such characters each text has."""
    counts = np.zeros((len(_KINDS), len(texts)), np.int64)
    _count(*utf8_of(texts), _kinds(), counts)
    return counts


@cache
def _kinds() -> Integers:
    """By code point, a one in the counter of each of its kinds."""
    points = (*range(0xD800), *[0] * 0x800, *range(0xE000, _ASSIGNED))
    characters = pa.array(map(chr, points), TEXT)
    ones = [matching(characters, kind) * 1 << _BITS * at for at, kind in enumerate(_KINDS)]
    return np.array(np.sum(ones, axis=0), np.int64)


@unchecked
def _count(data: Bytes, bounds: Integers, kinds: Integers, counts: Integers) -> None:
    for row in range(len(bounds) - 1):
        at, end = signed(bounds[row]), signed(bounds[row + 1])
        while at < end:
            packed, stop = 0, min(end, at + (1 << _BITS) - 1)
            while at < stop:
                point, at = character_at(data, at)
                packed += kinds[index(min(point, _ASSIGNED - 1))]
            for kind in range(len(counts)):
                counts[kind, row] += packed >> _BITS * kind & (1 << _BITS) - 1
