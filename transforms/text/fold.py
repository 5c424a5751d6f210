"""The form in which texts are compared."""

import unicodedata


def fold_letters(text: str) -> str:
    """Fold width and case. Wide and non-breaking spaces become plain ones."""
    return unicodedata.normalize("NFKC", text).casefold()


def fold(text: str) -> str:
    """Ignore the width, case and spacing of clean text, but not digits or voicing marks.

    >>> fold("Ａ社は　２０２７年に ﾊﾟﾝﾀﾞ")
    'a社は2027年にパンダ'
    """
    return fold_letters(text).replace(" ", "").replace("\n", "").replace("\t", "")
