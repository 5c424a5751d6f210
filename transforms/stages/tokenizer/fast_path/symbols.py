"""From texts to the symbols that pieces are made of, by the model's normalization rules."""

from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.base.columns.compiled import (
    CODE_POINTS,
    Bytes,
    Integers,
    character_at,
    compiled,
    index,
    inlined,
    read_only,
    signed,
    utf8_of,
)
from newsmill.transforms.stages.tokenizer.model_file import PieceType
from newsmill.transforms.stages.tokenizer.normalization import SPACE

# A piece's id, or `~code_point` for a character that is no piece.
Symbols = npt.NDArray[np.int32]
Flags = npt.NDArray[np.bool_]
# Its text, type and score.
Piece = tuple[str, int, float]

# BPE takes quadratic time in a word's length, so a text with a longer one is left over.
LONGEST_WORD = 256

# What can be special about a character.
_VERBATIM, _LEFT_TO_SENTENCEPIECE = 1, 2
_SPACE = ord(SPACE)
# The bits of a node of the trie.
_LABEL, _LEAF = 0x800000FF, 0x100
# Each byte leads to a node with another label.
_NO_RULES = np.arange(255, -1, -1, dtype="<u4").tobytes()


class Alphabet(NamedTuple):
    """A model's normalization rules and single characters, as lookup tables for compiled code.

    `rules` is a double-array trie, whose leaves point into `replacements`.
    `ordinary` says for two bytes whether the first is a character that needs no further look.
    """

    rules: npt.NDArray[np.uint32]
    replacements: Bytes
    symbols: Symbols
    roles: Bytes
    ordinary: Flags
    adds_prefix: bool
    removes_spaces: bool


def alphabet_of(model: Any, pieces: list[Piece]) -> Alphabet:
    symbols = ~np.arange(CODE_POINTS, dtype=np.int32)
    roles = np.zeros(CODE_POINTS, np.uint8)
    inside: set[str] = set()
    for number, (piece, kind, _) in enumerate(pieces):
        if len(piece) == 1:
            symbols[ord(piece)] = number
            if kind != PieceType.ORDINARY:
                is_plain = kind == PieceType.USER_DEFINED
                roles[ord(piece)] |= _VERBATIM if is_plain else _LEFT_TO_SENTENCEPIECE
        elif kind == PieceType.ORDINARY:
            inside.update(piece)
        elif kind == PieceType.USER_DEFINED:
            roles[ord(piece[0])] |= _LEFT_TO_SENTENCEPIECE
    # Joining goes by ids, so all that a piece is made of must have one, and be free to join.
    for point in map(ord, inside):
        if symbols[point] < 0 or roles[point]:
            roles[point] |= _LEFT_TO_SENTENCEPIECE
    if not model.trainer.byte_fallback:
        roles[symbols < 0] |= _LEFT_TO_SENTENCEPIECE
    symbols[ord(" ")], roles[ord(" ")] = symbols[_SPACE], roles[_SPACE]
    spec = model.normalizer
    stored = spec.precompiled_charsmap
    end = 4 + int.from_bytes(stored[:4], "little")
    rules = np.frombuffer(stored[4:end] or _NO_RULES, "<u4")
    flags = spec.add_dummy_prefix, spec.remove_extra_whitespaces
    return Alphabet(rules, read_only(stored[end:]), symbols, roles, _ordinary(rules, roles), *flags)


def _ordinary(rules: npt.NDArray[np.uint32], roles: Bytes) -> Flags:
    """For each pair of bytes, whether the first is a character that needs no further look.

    That is ASCII that has no role, is no rule, and begins none with the byte after it.
    """
    nodes, every = rules.astype(np.int64), np.arange(256)
    children = (nodes >> 10) << ((nodes & 0x200) >> 6)
    first = children[0] ^ every
    second = (first ^ children[first])[:, None] ^ every
    goes_on = nodes.take(second, mode="clip") & _LABEL == every
    begins = (nodes[first] & _LABEL == every)[:, None] & (
        goes_on | (nodes[first] & _LEAF > 0)[:, None]
    )
    flags: Flags = ~begins & ((every < 0x80) & (roles[:256] == 0))[:, None]
    return flags.ravel()


def symbols_of(alphabet: Alphabet, texts: pa.Array) -> tuple[Symbols, Integers, Flags]:
    """The symbols, each text's bounds in them, and which texts are left to SentencePiece."""
    data, bounds = utf8_of(texts)
    # Only a rare rule gives more symbols than it takes bytes.
    symbols = np.empty(len(data) + len(bounds) + 64, np.int32)
    ends, left = np.zeros_like(bounds), np.zeros(len(texts), np.bool_)
    _normalize(*alphabet, data, bounds, symbols, ends, left)
    return symbols[: ends[-1]], ends, left


@inlined
def _children(node: int) -> int:
    return (node >> 10) << ((node & 0x200) >> 6)


@inlined
def _longest_rule(
    rules: npt.NDArray[np.uint32], data: Bytes, start: int, end: int
) -> tuple[int, int]:
    """Match the longest rule at `start`: its replacement's offset or -1, and the match's end."""
    replacement, after, position = -1, start, _children(signed(rules[0]))
    while start < end:
        byte = signed(data[index(start)])
        position ^= byte
        node = signed(rules[index(position)])
        if node & _LABEL != byte:
            break
        position ^= _children(node)
        start += 1
        if node & _LEAF:
            replacement, after = signed(rules[position]) & 0x7FFFFFFF, start
    return replacement, after


@compiled
def _normalize(
    rules: npt.NDArray[np.uint32],
    replacements: Bytes,
    table: Symbols,
    roles: Bytes,
    ordinary: Flags,
    adds_prefix: bool,
    removes_spaces: bool,
    data: Bytes,
    bounds: Integers,
    symbols: Symbols,
    ends: Integers,
    left: Flags,
) -> None:
    for row in range(len(left)):
        at, end, count = signed(bounds[row]), signed(bounds[row + 1]), signed(ends[row])
        # What the later texts need if none of them grows.
        reserved = len(data) - end + len(left) - row
        seen, after_space = signed(roles[0x20]), removes_spaces
        if adds_prefix and at < end:
            symbols[count] = table[0x20]
            count += 1
        while at < end:
            point = signed(data[index(at)])
            if at + 1 < end and ordinary[index(point << 8 | data[index(at + 1)])]:
                is_space = point == 0x20
                symbols[index(count)] = table[index(point)]
                count += not (is_space & after_space)
                at, after_space = at + 1, is_space & removes_spaces
                continue
            point, after = character_at(data, at)
            role = signed(roles[index(point)])
            seen |= role
            replacement, after_rule = _longest_rule(rules, data, at, end)
            if replacement < 0 or role & _VERBATIM:
                is_space = point == 0x20
                symbols[index(count)] = table[index(point)]
                count += not (is_space & after_space)
                at, after_space = after, is_space & removes_spaces
                continue
            at, is_leading = after_rule, after_space
            while replacements[replacement]:
                point, replacement = character_at(replacements, replacement)
                is_leading &= point == 0x20
                if count + end - at + reserved >= len(symbols):
                    seen |= _LEFT_TO_SENTENCEPIECE
                elif not is_leading:
                    seen |= roles[point]
                    symbols[count] = table[point]
                    count += 1
                    after_space = removes_spaces and point == 0x20
        while removes_spaces and count > ends[row] and symbols[count - 1] == table[0x20]:
            count -= 1
        left[row] = seen & _LEFT_TO_SENTENCEPIECE != 0
        ends[row + 1] = ends[row] if left[row] else count
