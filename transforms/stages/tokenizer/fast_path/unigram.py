"""Encoding one word with a unigram model.

SentencePiece sums the scores of a whole text in 32-bit floats, so in general rounding makes a
word's pieces depend on all that came before. Only a model whose sums never round can go by words.
"""

import numpy as np

from newsmill.transforms.base.columns.compiled import Integers, inlined, signed
from newsmill.transforms.stages.tokenizer.fast_path.joins import Join, Scores, joined
from newsmill.transforms.stages.tokenizer.fast_path.symbols import LONGEST_WORD, Piece, Symbols
from newsmill.transforms.stages.tokenizer.model_file import SCORE_STEP, PieceType

# Multiples of the step are exact up to 2**24 steps. SentencePiece lets a sum pass 100,000 by one
# score, and then subtracts it from the word's other sums, which differ by two spellings at most.
_LARGEST_SCORE = 2**24 * SCORE_STEP / (2 * LONGEST_WORD)


def sums_exactly(pieces: list[Piece]) -> bool:
    """Whether SentencePiece never rounds a sum of these pieces' scores, as with our recipes."""
    for text, kind, score in pieces:
        if kind == PieceType.ORDINARY and (score % SCORE_STEP or abs(score) >= _LARGEST_SCORE):
            return False
        # It scores 0.1 for each byte but the first. Texts with a longer symbol are left over.
        if kind == PieceType.USER_DEFINED and len(text) == 1 and not text.isascii():
            return False
    return True


def trie(ids: dict[str, int], vocab_size: int) -> list[Join]:
    """The steps from each prefix of a piece to the next. One that is no piece gets a new id.

    >>> trie({"a": 0, "b": 1, "abb": 2}, vocab_size=3)
    [(3, 1, 2), (0, 1, 3)]
    """
    nodes, steps = dict(ids), []
    waiting = [piece for piece in ids if len(piece) > 1]
    for text in waiting:
        if (prefix := text[:-1]) not in nodes:
            nodes[prefix] = vocab_size + len(nodes) - len(ids)
            waiting += [prefix] * (len(prefix) > 1)
        if text[-1] in ids:
            steps.append((nodes[prefix], ids[text[-1]], nodes[text]))
    return steps


@inlined
def best_path(
    pairs: Integers,
    scores: Scores,
    word: Symbols,
    lasts: Symbols,
    starts: Symbols,
    sums: Scores,
    length: int,
) -> int:
    """Replace `word` in place by the pieces with the best sum of scores, and return their number.

    Of equal sums, that with the longest last piece wins. The other arrays hold, for each symbol,
    the best path that ends with it: its last piece, where that starts, and its sum.
    """
    for at in range(length):
        sums[at] = -np.inf
    before = np.float32(0)
    for start in range(length):
        node, at = signed(word[start]), start
        while node >= 0:
            if node < len(scores) and before + scores[node] > sums[at]:
                lasts[at], starts[at], sums[at] = node, start, before + scores[node]
            at += 1
            node = joined(pairs, node, word[at]) if at < length else -1
        before = sums[start]
    first, end = length, length
    while end:
        first -= 1
        word[first], end = lasts[end - 1], signed(starts[end - 1])
    for at in range(first, length):
        word[at - first] = word[at]
    return length - first
