"""From symbols to ids, a word at a time.

No token holds two symbols that stand side by side in no piece. Cutting a text at all such places
gives *words*, in Japanese too, whose ids do not depend on their neighbours and so can be kept.
"""

import numpy as np

from newsmill.transforms.base.columns.compiled import (
    Bytes,
    Integers,
    compiled,
    index,
    inlined,
    signed,
)
from newsmill.transforms.stages.tokenizer.fast_path.bpe import merge
from newsmill.transforms.stages.tokenizer.fast_path.joins import (
    MIXER,
    Joins,
    Scores,
    may_join,
    slot_of,
)
from newsmill.transforms.stages.tokenizer.fast_path.symbols import LONGEST_WORD, Flags, Symbols
from newsmill.transforms.stages.tokenizer.fast_path.unigram import best_path

_SLOT = 32
_SYMBOLS_AT_A_TIME = 2 * LONGEST_WORD


def no_known_words(slots: int = 1 << 18) -> Symbols:
    """An empty cache of words and their ids.

    A slot holds the last word that had its hash: its two lengths, its symbols and its ids.
    """
    memory = np.zeros(_SLOT * (slots + 1), np.int32)
    # Most words then lie in one line of the processor's cache.
    return memory[-memory.ctypes.data // 4 % _SLOT :][: _SLOT * slots]


def ids_of(
    joins: Joins, is_bpe: bool, known: Symbols, symbols: Symbols, bounds: Integers, left: Flags
) -> tuple[Symbols, Integers]:
    """The ids, and each text's bounds in them. Texts that get none are added to `left`."""
    ids = np.empty(len(symbols) + 3 * np.count_nonzero(symbols < 0), np.int32)
    ends = np.zeros_like(bounds)
    word, results, starts = np.zeros((3, LONGEST_WORD), np.int32)
    sums = np.zeros(LONGEST_WORD, np.float32)
    stops, slots = np.zeros((2, _SYMBOLS_AT_A_TIME + 1), np.int64)
    cutting, encoding = (stops, slots), (word, results, starts)
    _encode(*joins, is_bpe, known, symbols, bounds, *cutting, *encoding, sums, ids, ends, left)
    return ids[: ends[-1]], ends


@inlined
def _cut(
    neighbours: Bytes, symbols: Symbols, start: int, end: int, stops: Integers, hashes: Integers
) -> int:
    """Cut symbols into words: write each one's end and hash, and return their number.

    The loop has no branch for the processor to guess.
    """
    words, last = 0, signed(symbols[start])
    digest = last
    for at in range(start + 1, end):
        symbol = signed(symbols[index(at)])
        goes_on = may_join(neighbours, last, symbol)
        stops[index(words)], hashes[index(words)] = at, digest
        words += 1 - goes_on
        digest, last = (digest * MIXER & -goes_on) + symbol, symbol
    stops[words], hashes[words] = end, digest
    return words + 1


@inlined
def _holds(known: Symbols, slot: int, symbols: Symbols, start: int, length: int) -> bool:
    if known[index(slot)] != length:
        return False
    at = 0
    while at < length and known[index(slot + 2 + at)] == symbols[index(start + at)]:
        at += 1
    return at == length


@inlined
def _spell_bytes(point: int, byte_ids: Symbols, ids: Symbols, count: int) -> int:
    more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)
    ids[count] = byte_ids[(0xFF80 >> more & 0xFF if more else 0) | point >> 6 * more]
    for each in range(1, more + 1):
        ids[count + each] = byte_ids[0x80 | point >> 6 * (more - each) & 63]
    return count + more + 1


@compiled
def _encode(
    pairs: Integers,
    scores: Scores,
    neighbours: Bytes,
    byte_ids: Symbols,
    is_bpe: bool,
    known: Symbols,
    symbols: Symbols,
    bounds: Integers,
    stops: Integers,
    slots: Integers,
    word: Symbols,
    results: Symbols,
    starts: Symbols,
    sums: Scores,
    ids: Symbols,
    ends: Integers,
    left: Flags,
) -> None:
    for row in range(len(left)):
        at, end, count = signed(bounds[row]), signed(bounds[row + 1]), signed(ends[row])
        while at < end and not left[row]:
            reach = min(end, at + _SYMBOLS_AT_A_TIME)
            words = _cut(neighbours, symbols, at, reach, stops, slots)
            if reach < end and words > 1:
                words -= 1  # The last may go on.
            # Touching all slots first lets the processor fetch them side by side.
            for each in range(words):
                slots[each] = _SLOT * slot_of(slots[each], len(known) // _SLOT)
                results[0] ^= known[index(slots[each])]
            for each in range(words):
                start, at, slot = at, signed(stops[index(each)]), signed(slots[index(each)])
                length = at - start
                if _holds(known, slot, symbols, start, length):
                    for piece in range(known[index(slot + 1)]):
                        ids[index(count)] = known[index(slot + 2 + length + piece)]
                        count += 1
                elif symbols[start] < 0:
                    count = _spell_bytes(~signed(symbols[start]), byte_ids, ids, count)
                elif length > LONGEST_WORD:
                    left[row] = True
                else:
                    for symbol in range(length):
                        word[symbol] = symbols[start + symbol]
                    if is_bpe:
                        pieces = merge(pairs, scores, word, results, length)
                    else:
                        pieces = best_path(pairs, scores, word, results, starts, sums, length)
                    for piece in range(pieces):
                        ids[count + piece] = word[piece]
                    count += pieces
                    if 2 + length + pieces <= _SLOT:
                        _keep(known, slot, symbols[start:at], word[:pieces])
        ends[row + 1] = ends[row] if left[row] else count


@inlined
def _keep(known: Symbols, slot: int, symbols: Symbols, ids: Symbols) -> None:
    known[slot], known[slot + 1] = len(symbols), len(ids)
    for at in range(len(symbols)):
        known[slot + 2 + at] = symbols[at]
    for at in range(len(ids)):
        known[slot + 2 + len(symbols) + at] = ids[at]
