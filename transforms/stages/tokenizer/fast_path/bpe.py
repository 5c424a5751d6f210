"""Encoding one word with a BPE model."""

from newsmill.transforms.base.columns.compiled import Integers, inlined
from newsmill.transforms.stages.tokenizer.fast_path.joins import Join, Scores, joined
from newsmill.transforms.stages.tokenizer.fast_path.symbols import Symbols


def merges(ids: dict[str, int]) -> list[Join]:
    """Every way to make a piece of two others.

    >>> merges({"a": 0, "b": 1, "ab": 2, "abb": 3})
    [(0, 1, 2), (2, 1, 3)]
    """
    return [
        (left, right, number)
        for piece, number in ids.items()
        for cut in range(1, len(piece))
        if (left := ids.get(piece[:cut])) is not None
        and (right := ids.get(piece[cut:])) is not None
    ]


@inlined
def merge(pairs: Integers, scores: Scores, word: Symbols, results: Symbols, length: int) -> int:
    """Apply BPE to `word` in place, and return its new length.

    It joins the pair with the best score, the first of equals, until none is left.
    """
    for at in range(length - 1):
        results[at] = joined(pairs, word[at], word[at + 1])
    while True:
        best = -1
        for at in range(length - 1):
            if results[at] >= 0 and (best < 0 or scores[results[at]] > scores[results[best]]):
                best = at
        if best < 0:
            return length
        word[best] = results[best]
        length -= 1
        for at in range(best + 1, length):
            word[at], results[at] = word[at + 1], results[at + 1]
        for at in range(max(best - 1, 0), min(best + 1, length - 1)):
            results[at] = joined(pairs, word[at], word[at + 1])
