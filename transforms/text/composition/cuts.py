"""The marks by which feeds say that a text was cut off."""

import re

CUT_MARK = r"(?:[\[(（]\s?(?:\.{2,6}|…{1,3})\s?[\])）]|\.{2,}+|[…‥]++\.?|[・･]{2,}+|．{2,}+)"
# A cut by bytes leaves half a character before the mark.
_CUT = re.compile(rf"(?:\ufffd+ ?)?{CUT_MARK}(?: ?\[\+\d+ chars\])?\Z")
CUE = "[.・･．]{2}|[…‥]"
_CUT_ENDS = tuple(".…‥・･．])）")
_REACH = 24


def without_cut_mark(text: str) -> str:
    """Remove the mark of a cut, such as an ellipsis, from the end of a text.

    >>> [without_cut_mark(text) for text in ("a annoncé [...]", "蔵書は二十万・・・", "Done.")]
    ['a annoncé', '蔵書は二十万', 'Done.']
    """
    if not text.endswith(_CUT_ENDS) or (text[-1] == "." and text[-2:-1].isalnum()):
        return text
    found = _CUT.search(text, max(0, len(text) - _REACH))
    return text[: found.start()].rstrip() if found else text
