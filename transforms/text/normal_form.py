"""Unicode normalization in linear time."""

import re
import unicodedata
from itertools import groupby
from typing import Literal

_STRIDE = 64
# All that decomposes to combining marks alone, and some symbols that do no harm here.
_MARK = r"(?:[^\w\s\x00-\u02ff]|[ﾞﾟ])"
_SAMPLED_RUN = re.compile(f"{_MARK}{{4}}")
_RUN = re.compile(f"{_MARK}++")
_COMMON_VARIANTS = re.compile("[\xa0\u2000-\u200a‥…\u202f‼⁉℃™Ⅰ-Ⅻ①-⑳\u3000！-～￥]")


def normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    r"""`unicodedata.normalize`, without the quadratic time in which that sorts a run of marks.

    >>> normalized("NFC", "e" + "\u0301\u0316" * 500) == "é" + "\u0316" * 500 + "\u0301" * 499
    True
    """
    if len(text) > 4 * _STRIDE and _SAMPLED_RUN.search(text[::_STRIDE]):
        text = _RUN.sub(lambda run: _in_order("NFD" if form == "NFC" else "NFKD", run[0]), text)
    if form == "NFKC":
        if unicodedata.is_normalized(form, text):
            return text
        # Composing Japanese is slow, and is skipped for a text that has nothing left to change.
        for character in set(_COMMON_VARIANTS.findall(text)):
            text = text.replace(character, unicodedata.normalize(form, character))
    return unicodedata.normalize(form, text)


def _in_order(form: Literal["NFD", "NFKD"], run: str) -> str:
    if len(run) < _STRIDE:
        return run
    apart = {ord(each): unicodedata.normalize(form, each) for each in set(run)}
    if len(set(map(unicodedata.combining, "".join(apart.values()))) - {0}) < 2:
        return run
    stretches = groupby(
        run.translate(apart), key=lambda character: unicodedata.combining(character) > 0
    )
    return "".join("".join(sorted(marks, key=unicodedata.combining)) for _, marks in stretches)
