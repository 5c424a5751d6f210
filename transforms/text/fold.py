"""The form in which texts are compared."""

import unicodedata


def fold_words(text: str) -> list[str]:
    """The runs between spaces, with width and case folded."""
    return unicodedata.normalize("NFKC", text).casefold().split()


def fold(text: str) -> str:
    """Ignore width, case and spacing, but not digits or voicing marks.

    >>> fold("Ａ社は　２０２７年に ﾊﾟﾝﾀﾞ")
    'a社は2027年にパンダ'
    """
    return "".join(fold_words(text))
