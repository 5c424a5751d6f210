"""Small changes to a word, and how much they change its tokens."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from newsmill.transforms.tools.inspection.formats.tokenizer import Tokenizer

_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile("[0-9]{2,}")
_MOST = 2_000

Pairs = list[tuple[str, str]]


class Probes(NamedTuple):
    """Words before and after each change, and numbers, as often as the texts have them."""

    space: Pairs
    capital: Pairs
    typo: Pairs
    numbers: list[str]


def make_probes(texts: Sequence[str], boundaries: Sequence[Sequence[int]] | None) -> Probes:
    """Draw probes from texts. Japanese words, which `boundaries` gives, get no leading space."""
    if boundaries is None:
        words, lead = [word for text in texts for word in _WORD.findall(text)], " "
    else:
        cut = zip(texts, boundaries, strict=True)
        words = [text[start:end] for text, cuts in cut for start, end in pairwise(cuts)]
        words, lead = [word for word in words if _WORD.fullmatch(word) and not word.isascii()], ""
    lower = [word for word in words if word.islower() and word.capitalize() != word]
    return Probes(
        [(word, " " + word) for word in _spread(words)],
        [(lead + word, lead + word.capitalize()) for word in _spread(lower if lead else [])],
        [(lead + word, lead + _typo(word)) for word in _spread(filter(_can_slip, words))],
        _spread(number for text in texts for number in _NUMBER.findall(text)),
    )


def _spread(items: Iterable[str]) -> list[str]:
    found = list(items)
    return found[:: len(found) // _MOST + 1]


def _can_slip(word: str) -> bool:
    return len(word) >= 4 and _typo(word) != word


def _typo(word: str) -> str:
    """
    >>> _typo("market"), _typo("トンネル")
    ('makret', 'トネンル')
    """
    middle = len(word) // 2
    return word[: middle - 1] + word[middle] + word[middle - 1] + word[middle + 1 :]


def share_changed(tokenizer: Tokenizer, pairs: Pairs) -> float | None:
    """Of the tokens of the changed words, the share that the word did not have before."""
    new = total = 0
    for (before, after), times in Counter(pairs).items():
        ids = Counter(tokenizer.encode(after))
        new += (ids - Counter(tokenizer.encode(before))).total() * times
        total += ids.total() * times
    return new / total if total else None


def split_number(tokenizer: Tokenizer, number: str) -> list[str]:
    """The tokens' texts for a number after a space, without a token for the space alone."""
    return [text for token in tokenizer.tokens(" " + number) if (text := token.text.strip())]
