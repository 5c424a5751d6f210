"""What a model can join, and at which score."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from newsmill.transforms.base.columns.compiled import (
    Bytes,
    Integers,
    compiled,
    index,
    inlined,
    signed,
)
from newsmill.transforms.stages.tokenizer.fast_path.symbols import Piece, Symbols
from newsmill.transforms.stages.tokenizer.model_file import PieceType

_NEIGHBOUR_BITS = 21
MIXER = 0x2545F4914F6CDD1D


Scores = npt.NDArray[np.float32]
# Two ids, and the id of their texts joined.
Join = tuple[int, int, int]


class Joins(NamedTuple):
    """How a model's pieces are put together, as lookup tables for compiled code.

    `pairs` is a hash table whose rows are two ids as one key, and the id that they give.
    `neighbours` has a bit for each hash of two symbols that a piece has side by side.
    """

    pairs: Integers
    scores: Scores
    neighbours: Bytes
    byte_ids: Symbols


def joins_of(pieces: list[Piece], ids: dict[str, int], joins: list[Join]) -> Joins:
    """`ids` are those of the ordinary pieces. No other piece's score counts."""
    adjacent = [
        (ids[left], ids[right])
        for left, right in {pair for piece in ids for pair in pairwise(piece)}
        if left in ids and right in ids
    ]
    pairs = np.full((2 << len(joins).bit_length(), 2), -1, np.int64)
    neighbours = np.zeros(1 << _NEIGHBOUR_BITS - 3, np.uint8)
    rows, sides = np.array(joins, np.int64), np.array(adjacent, np.int64)
    _enter(rows.reshape(-1, 3), sides.reshape(-1, 2), pairs, neighbours)
    byte_ids = np.zeros(256, np.int32)
    for number, (text, kind, _) in enumerate(pieces):
        if kind == PieceType.BYTE:
            byte_ids[int(text[1:-1], 16)] = number
    scores = np.array(
        [score * (kind == PieceType.ORDINARY) for _, kind, score in pieces], np.float32
    )
    return Joins(pairs, scores, neighbours, byte_ids)


@inlined
def _key(left: int, right: int) -> int:
    return (signed(left) << 32) + signed(right)


@inlined
def slot_of(key: int, size: int) -> int:
    """The slot of `key` in a hash table of `size` slots, which must be a power of two."""
    return (key * MIXER >> 36) & (size - 1)


@inlined
def _bit(left: int, right: int) -> int:
    return slot_of(_key(left, right), 1 << _NEIGHBOUR_BITS)


@inlined
def may_join(neighbours: Bytes, left: int, right: int) -> int:
    bit = _bit(left, right)
    return signed(neighbours[index(bit >> 3)]) >> (bit & 7) & ((left | right) >= 0)


@inlined
def _row_of(pairs: Integers, key: int) -> int:
    row = slot_of(key, len(pairs))
    while pairs[row, 0] != key and pairs[row, 0] >= 0:
        row = (row + 1) & (len(pairs) - 1)
    return row


@inlined
def joined(pairs: Integers, left: int, right: int) -> int:
    """The id that two ids give when joined, or -1."""
    return signed(pairs[_row_of(pairs, _key(left, right)), 1])


@compiled
def _enter(joins: Integers, adjacent: Integers, pairs: Integers, neighbours: Bytes) -> None:
    for each in range(len(joins)):
        key = _key(joins[each, 0], joins[each, 1])
        row = _row_of(pairs, key)
        pairs[row, 0], pairs[row, 1] = key, joins[each, 2]
    for each in range(len(adjacent)):
        bit = _bit(adjacent[each, 0], adjacent[each, 1])
        neighbours[bit >> 3] |= 1 << (bit & 7)
