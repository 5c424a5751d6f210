"""Whether one text says what another does."""

import re
from itertools import accumulate

from newsmill.transforms.text.composition.cuts import without_cut_mark
from newsmill.transforms.text.fold import fold, fold_letters

# Fewer UTF-8 bytes than this can stand inside other words by chance.
_DISTINCTIVE_BYTES = 24
_TYPED = {
    "'": "‘’‚",
    '"': "“”„«»",
    "-": "–—",
    ":)": "🙂",
    ";)": "😉",
    ":d": "😀",
    ":p": "😛",
    ":(": "🙁",
}
_TYPOGRAPHY = [(typeset, typed) for typed, group in _TYPED.items() for typeset in group]
_WORD = re.compile(r"\w+")
# Letters and digits of the scripts that put spaces between words.
_INSIDE_A_WORD = re.compile(r"[^\W\u0e00-\u0eff\u2e80-\U0010ffff]{2}")


def comparable(text: str) -> str:
    """Fold a text, and make its quotation marks, dashes and smileys plain ASCII.

    Blogs typeset those in one field and not in the other.

    >>> comparable("„Ja“ – Ｊａ")
    '"ja"-ja'
    """
    folded = fold(text)
    if not folded.isascii():
        for typeset, typed in _TYPOGRAPHY:
            if typeset in folded:
                folded = folded.replace(typeset, typed)
    return folded


def is_distinctive(folded: str) -> bool:
    return len(folded) >= _DISTINCTIVE_BYTES or len(folded.encode()) >= _DISTINCTIVE_BYTES


def longest_spelling(text: str) -> int:
    """The most characters that another spelling of `text` may have.

    Spacing and width can make a text longer, though not several times as long.
    """
    return 2 * len(text) + 20


def without_full_stop(folded: str) -> str:
    """Remove a final full stop, which some feeds add to an excerpt wherever they cut it."""
    return folded.removesuffix(".").removesuffix("。")


def says(whole: str, folded_whole: str, excerpt: str) -> bool:
    """Whether `whole` contains all of `excerpt`, which may be cut off.

    >>> [says(whole, comparable(whole), "Art…") for whole in ("Pop art won.", "A party began.")]
    [True, False]
    """
    if len(excerpt) > longest_spelling(whole):
        return False
    excerpt = without_cut_mark(excerpt)
    folded = comparable(excerpt)
    if is_distinctive(folded):
        return without_full_stop(folded) in folded_whole
    position = folded_whole.find(folded)
    return position == 0 or (position > 0 and _spaced_words(excerpt) in _spaced_words(whole))


def ends_a_word(text: str, folded: str, end: int) -> bool:
    """Whether `folded[:end]`, of the comparable form of `text`, ends where a word does."""
    if not _INSIDE_A_WORD.match(folded, end - 1):
        return True
    return end in accumulate(map(len, fold_letters(text).split()))


def _spaced_words(text: str) -> str:
    return f" {' '.join(_WORD.findall(fold_letters(text)))} "
