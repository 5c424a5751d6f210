"""Where sentences end. A missed end leaves a repetition, but a false one could tear a sentence."""

import re
from collections.abc import Iterator

from newsmill.transforms.text.composition.cuts import CUT_MARK

_NEW_SENTENCE = r"(?![a-zß-ÿ»,:;])"
_END = re.compile(
    r"(?=[\n.!?。！？…‥・･．\[(（])(?:\n\s*+"
    r"|[。！？]++(?![」』）])\s*+"
    rf"|(?<![.…‥・･．]){CUT_MARK}(?:\s++{_NEW_SENTENCE}|(?<=[\])）])(?=\w))"
    # A full stop after a short word or a number may be an abbreviation's.
    r"""|(?:[!?]|\.(?:(?<=[a-zß-ÿ]{4}\.)|(?<=["”»)]\.)))["”’)]?"""
    rf"(?:\s++{_NEW_SENTENCE}|(?=[A-ZÀ-Ý][a-z])))"
)
_QUOTATION_MARK = re.compile('["“”„«»「」]')


def split_sentences(text: str) -> Iterator[str]:
    """The sentences, each with the spacing after it. A quotation stays whole within its line.

    >>> list(split_sentences('Dr. Lee agreed. "It works. It pays", she said. 晴れ。雨'))
    ['Dr. Lee agreed. ', '"It works. It pays", she said. ', '晴れ。', '雨']
    """
    start = counted = marks = 0
    for end in _END.finditer(text):
        marks += len(_QUOTATION_MARK.findall(text, counted, end.end()))
        counted = end.end()
        if marks % 2 == 0 or "\n" in end[0]:
            yield text[start:counted]
            start, marks = counted, 0
    if start < len(text):
        yield text[start:]
