"""Choosing the entries that save tokens on the user's texts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.inspection.formats.tokenizer import Tokenizer
from newsmill.transforms.tools.loanwords.dictionary import Dictionary, Entry
from newsmill.transforms.tools.loanwords.matches import Matcher
from newsmill.transforms.tools.loanwords.shorten import Shortener
from newsmill.transforms.tools.loanwords.tsv import with_markers
from newsmill.transforms.tools.loanwords.word_lists import WordLists

# A word is tried in so many passages of the texts, with so many characters on each side.
_PASSAGES, _MARGIN = 8, 24
# Stands in for them, for a word of the user's that the texts lack.
_CARRIER = "その{}を見た。"


class Selection(NamedTuple):
    """The entries chosen for a dictionary.

    `seen` counts each word in the texts, and `unused` has the user's words that save nothing.
    """

    entries: list[Entry]
    seen: Counter[str]
    unused: list[str]


def select_entries(lists: WordLists, texts: Iterable[str], tokenizer: Tokenizer) -> Selection:
    _check_markers(list(lists.own.values()))
    seen, passages = _occurrences(lists.own.keys() | lists.edict.words.keys(), texts)
    # The user's words choose their markers first, and then the commonest spellings.
    ranked = sorted(seen.keys() | lists.own.keys(), key=lambda word: (-seen[word], word))
    candidates = [lists.own[word] for word in ranked if word in lists.own]
    candidates += [
        Entry(word, lists.edict.english(word)) for word in ranked if word not in lists.own
    ]

    shortener = Shortener(Dictionary(with_markers(candidates)[0]), tokenizer)
    saving: set[str] = set()
    for word in (entry.japanese for entry in candidates if entry.english):
        for passage in passages[word] or [_CARRIER.format(word)]:
            if word not in saving:
                saving.update(entry.japanese for entry in shortener.shorten(passage).replaced)

    kept = [
        entry
        for entry in candidates
        if entry.japanese in saving
        or (not entry.english and (entry.japanese in lists.own or _holds(entry.japanese, saving)))
    ]
    unused = [word for word, entry in lists.own.items() if entry.english and word not in saving]
    return Selection(with_markers(kept)[0], seen, unused)


def _occurrences(
    words: set[str], texts: Iterable[str]
) -> tuple[Counter[str], dict[str, list[str]]]:
    matcher = Matcher(words)
    seen: Counter[str] = Counter()
    passages = defaultdict(list)
    for text in texts:
        for start, end in matcher.spans(text):
            seen[word := text[start:end]] += 1
            if seen[word] <= _PASSAGES:
                passages[word].append(text[max(0, start - _MARGIN) : end + _MARGIN])
    return seen, passages


def _check_markers(own: list[Entry]) -> None:
    if left := with_markers(own)[1]:
        spellings = [entry.japanese for entry in own if entry.english == left[0].english]
        raise InputError(
            f"Three markers cannot tell apart the spellings of {left[0].english!r}: "
            f"{', '.join(spellings)}. Keep three, or give the others another English word."
        )


def _holds(word: str, others: Collection[str]) -> bool:
    return any(word[start:end] in others for end in range(len(word) + 1) for start in range(end))
