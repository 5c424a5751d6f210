"""Searching a column for hundreds of strings at once, by Aho and Corasick's automaton.

RE2 builds the same automaton anew in each call, and gets 30 times slower once it passes 2 MB.
"""

from functools import cache

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.base.columns.compiled import (
    Bytes,
    Integers,
    index,
    signed,
    unchecked,
    utf8_of,
)

Keywords = tuple[str, ...]
_States = npt.NDArray[np.uint16]
_BREAK = ord("\n")


def having(texts: pa.Array, *groups: Keywords) -> npt.NDArray[np.bool_]:
    r"""For each group, a mask of the texts that have one of its keywords. At most 63 groups.

    A text counts as having a line break before it and after it.

    >>> having(pa.array(["By Ann", "Bye", "Done by"]), ("\nBy ", "by\n"), ("ye",)).tolist()
    [[True, False, True], [False, True, False]]
    """
    found = np.zeros(len(texts), np.int64)
    (data, bounds), (steps, bits, depths) = utf8_of(texts), _automaton(groups)
    _scan(data, bounds, steps, bits, depths, found)
    return np.array([found & 1 << number != 0 for number in range(len(groups))])


@cache
def _automaton(groups: tuple[Keywords, ...]) -> tuple[_States, Integers, Integers]:
    """By state: the next for each byte, a bit for each group that ends there, and its length."""
    ends: dict[bytes, int] = {}
    for number, group in enumerate(groups):
        for word in map(str.encode, group):
            ends[word] = ends.get(word, 0) | 1 << number
    prefixes = {b"", *(word[:end] for word in ends for end in range(1, len(word) + 1))}
    states = {prefix: at for at, prefix in enumerate(sorted(prefixes, key=lambda p: (len(p), p)))}
    steps, bits = np.zeros((len(states), 256), np.uint16), np.zeros(len(states), np.int64)
    children: list[list[tuple[int, int]]] = [[] for _ in states]
    for prefix, state in list(states.items())[1:]:
        children[states[prefix[:-1]]].append((prefix[-1], state))
    # A state starts as a copy of that of its longest proper suffix, which is shorter and so ready.
    suffixes = [0] * len(states)
    for prefix, state in states.items():
        steps[state] = steps[suffixes[state]]
        bits[state] = bits[suffixes[state]] | ends.get(prefix, 0)
        for byte, child in children[state]:
            suffixes[child], steps[state, byte] = int(steps[state, byte]), child
    return steps.ravel(), bits, np.array([len(prefix) for prefix in states], np.int64)


@unchecked
def _scan(
    data: Bytes, bounds: Integers, steps: _States, bits: Integers, depths: Integers, found: Integers
) -> None:
    """Read the quarters of each text side by side, since each step waits for the memory."""
    for row in range(len(found)):
        text = data[bounds[row] : bounds[row + 1]]
        quarter, seen = len(text) // 4, 0
        a, b, c, d = signed(steps[_BREAK]), 0, 0, 0
        for at in range(quarter):
            a = signed(steps[index(a << 8 | signed(text[index(at)]))])
            b = signed(steps[index(b << 8 | signed(text[index(at + quarter)]))])
            c = signed(steps[index(c << 8 | signed(text[index(at + 2 * quarter)]))])
            d = signed(steps[index(d << 8 | signed(text[index(at + 3 * quarter)]))])
            seen |= bits[index(a)] | bits[index(b)] | bits[index(c)] | bits[index(d)]
        # Each reads on while a keyword that began in its quarter may yet end.
        for number, state in enumerate((a, b, c, d)):
            at = start = (number + 1) * quarter
            while at <= len(text) and (number == 3 or depths[state] > at - start):
                state = signed(steps[state << 8 | (signed(text[at]) if at < len(text) else _BREAK)])
                seen, at = seen | bits[state], at + 1
        found[row] = seen
