"""The form in which texts are compared."""

from collections import Counter

from newsmill.transforms.text.normal_form import normalized

# Folding multiplies a text's bytes by this at most: U+FDFA has 3, and becomes 33.
MOST_GROWTH = 11

_LOWER_ASCII = bytes(range(256)).lower()
_ASCII = bytes(range(128))


def fold_letters(text: str) -> str:
    """Fold width and case. Wide and non-breaking spaces become plain ones."""
    return normalized("NFKC", text).casefold()


def folded_bytes(text: str) -> int:
    """The UTF-8 size of a text's letters when each is folded, without building that text.

    >>> folded_bytes("Ａ ½"), folded_bytes("ﷺ" * 1000)
    (7, 33000)
    """
    return sum(n * len(fold_letters(each).encode()) for each, n in Counter(text).items())


def letters_of(text: str) -> str:
    """The folded letters and digits alone.

    >>> letters_of("“Ｉt's 3.5 km”, 港・町。")
    'its35km港町'
    """
    return "".join(filter(str.isalnum, fold_letters(text)))


def fold(text: str) -> str:
    """Fold away the width, case and spacing of clean text, but not digits or voicing marks.

    >>> fold("Ａ社は　２０２７年に ﾊﾟﾝﾀﾞ")
    'a社は2027年にパンダ'
    """
    # One pass over bytes is several times faster than `casefold` and `replace`.
    if text.isascii():
        return text.encode().translate(_LOWER_ASCII, b" \n\t").decode()
    narrow = normalized("NFKC", text)
    if narrow[len(narrow) // 2] >= "\u3000":  # few spaces, and three bytes a character
        return narrow.casefold().replace(" ", "").replace("\n", "").replace("\t", "")
    utf8 = narrow.encode(errors="surrogatepass").translate(_LOWER_ASCII, b" \n\t")
    folded = utf8.decode(errors="surrogatepass")
    others = utf8.translate(None, _ASCII).decode(errors="surrogatepass")
    return folded if others.casefold() == others else folded.casefold()
