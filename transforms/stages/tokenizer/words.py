"""Japanese word boundaries by MeCab with UniDic, and tokens that cut across them."""

import re
import shlex
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any

from newsmill.transforms.base.extras import require

_MODULES = ("fugashi", "unidic_lite")
# MeCab stops at NUL, drops spaces and fails on very long input, so it gets none of them.
_LETTER = r"[^\s\x00\ud800-\udfff]"
_STRETCH = re.compile(rf"{_LETTER}{{1,2000}}(?!{_LETTER})|{_LETTER}{{1,2000}}。|{_LETTER}{{2000}}")


def has_analyser() -> bool:
    return all(map(find_spec, _MODULES))


def require_analyser(purpose: str) -> None:
    require("japanese", purpose, *_MODULES)


@cache
def _tagger() -> Any:
    require_analyser("Finding Japanese words")
    import fugashi
    import unidic_lite

    # Named in full, so that no other installed dictionary changes the result.
    folder = unidic_lite.DICDIR
    return fugashi.GenericTagger(shlex.join(["-Owakati", "-d", folder, "-r", f"{folder}/mecabrc"]))


def split_words(stretch: str) -> list[str]:
    """The words of a text without spaces or NUL, of at most a few thousand characters."""
    words: list[str] = _tagger().parse(stretch).split()
    return words


def is_known(word: str) -> bool:
    """Whether the analyser's dictionary has `word` as one word."""
    return [node.is_unk for node in _tagger()(word[:1_000])] == [False]


def word_boundaries(text: str) -> list[int]:
    """The ascending character offsets at which a word starts or ends, with 0 and `len(text)`.

    Spaces belong to no word.
    """
    boundaries = {0, len(text)}
    for stretch in _STRETCH.finditer(text):
        boundaries.add(offset := stretch.start())
        for word in split_words(stretch[0]):
            boundaries.add(offset := offset + len(word))
    return sorted(boundaries)


def straddles(start: int, end: int, boundaries: Sequence[int]) -> bool:
    """Whether a token holds a boundary while one of its ends is not on one.

    Leave the token's leading space out of its span. In 国境|の, 境の straddles and 国境の does not:

    >>> straddles(1, 3, [0, 2, 3]), straddles(0, 3, [0, 2, 3]), straddles(0, 1, [0, 2, 3])
    (True, False, False)
    """
    first, last = bisect_right(boundaries, start), bisect_left(boundaries, end)
    if first >= last:
        return False
    return start not in boundaries[first - 1 : first] or end not in boundaries[last : last + 1]
