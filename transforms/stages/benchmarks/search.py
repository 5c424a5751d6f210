"""Finding the texts that hold most of an item, as BLAST finds a gene: by seeds, then in detail.

Texts are compared by their letters and digits alone, as UTF-8, in which a Japanese character
weighs about what it says. Every few bytes an item has a seed. Where a text has several seeds of
one item close together, the item's bytes are counted that lie in short runs which that part of the
text has too. So an edit costs only itself, and a stock phrase alone is never enough.
"""

from typing import Any, NamedTuple, Self

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.base.columns.compiled import (
    Bytes,
    Integers,
    compiled,
    index,
    inlined,
    read_only,
    signed,
    utf8_of,
)
from newsmill.transforms.base.columns.texts import slices_of
from newsmill.transforms.corpus.keys.grams import mixed
from newsmill.transforms.text.fold_columns import letters_of_all

# News has shorter runs in common by chance.
LEAST_ITEM_BYTES = 48
# What a text needs beyond half of an item, since one on the same story shares its names.
_MARGIN_BYTES = 12
# Of an item that is shorter than this, a text needs nearly all.
_LEAST_SHARED_BYTES = 60

_SEED_BYTES = 16
_LEAST_SCORE = 6
# Of the items that share a seed, such as those of one template, so many are listed under it.
_MOST_ITEMS_A_SEED = 8
# An entry is a seed's hash, with the item that has it in these lowest bits.
_ITEM_BITS = 24
MOST_ITEMS = _ITEM_MASK = (1 << _ITEM_BITS) - 1
_STEP = 0x9E3779B97F4A7C15 - 2**64


class Matches(NamedTuple):
    """For each text, the first item of which it holds most, or -1, and how much of that item."""

    items: Integers
    shares: npt.NDArray[np.float64]


class ItemIndex(NamedTuple):
    """The items' `letters` with their `bounds`, and their seeds.

    `entries` are sorted, and `starts` says where those with the same first bits begin. `sieve` is
    their Bloom filter: being small, it spares most bytes of a text the wait for memory.
    """

    letters: Bytes
    bounds: Integers
    entries: Integers
    starts: npt.NDArray[np.int32]
    sieve: Integers

    @classmethod
    def of(cls, items: pa.Array) -> Self:
        letters, bounds = utf8_of(letters_of_all(items))
        entries = np.empty(len(letters) // 4 + 1, np.int64)
        entries = entries[: _list_seeds(letters, bounds, entries)]
        entries.sort()
        slots = 1 << max(10, len(entries).bit_length() - 1)
        starts, sieve = np.zeros(slots + 1, np.int32), np.zeros(slots // 4, np.int64)
        count = _file_seeds(entries, _shift(slots), starts, sieve)
        return cls(letters, bounds, entries[:count], starts, sieve)

    def find(self, texts: pa.Array) -> Matches:
        """
        >>> item = "The pier's morning market opened again on Friday, after five years of repairs."
        >>> text = f"News. {item.upper().replace('FRIDAY', 'Monday')} More soon."
        >>> found = ItemIndex.of(pa.array([item])).find(pa.array([item[:50], text]))
        >>> found.items.tolist(), found.shares.round(2).tolist()
        ([-1, 0], [0.0, 0.95])
        """
        found = Matches(np.full(len(texts), -1), np.zeros(len(texts)))
        # For each item: where its latest seed was seen, and the score of those near there.
        seen = np.zeros((len(self.bounds), 2), np.int64)
        grams = np.empty(3 * int(np.diff(self.bounds).max(initial=0)) + 128, np.int64)
        table = np.zeros((2 << len(grams).bit_length(), 2), np.int64)
        # Numba compiles a function again for each mix of writable and read-only arrays.
        views: list[Any] = [np.frombuffer(read_only(each.data), each.dtype) for each in self]
        arrays = ItemIndex(*views)
        row, offset, shift = 0, 0, _shift(len(self.starts) - 1)
        for some in slices_of(texts):
            data, bounds = utf8_of(letters_of_all(some))
            items, shares = found.items[row:], found.shares[row:]
            _search(*arrays, shift, data, bounds, offset, seen, grams, table, items, shares)
            row, offset = row + len(some), offset + len(data)
        return found


def are_long_enough(items: pa.Array) -> npt.NDArray[np.bool_]:
    return np.diff(utf8_of(letters_of_all(items))[1]) >= LEAST_ITEM_BYTES


def _shift(slots: int) -> int:
    """What makes a slot of a hash, which has 63 bits."""
    return 64 - slots.bit_length()


@inlined
def _seed(earlier: int, later: int) -> int:
    """The hash of the 16 bytes in these two words. It is not negative."""
    return mixed(earlier * _STEP + (earlier >> 29) + later) & 0x7FFFFFFFFFFFFFFF


@inlined
def _bits(seed: int) -> int:
    """A seed's bits in its word of the sieve."""
    return 1 << (seed >> 24 & 63) | 1 << (seed >> 30 & 63) | 1 << (seed >> 36 & 63)


@inlined
def _stride(size: int) -> int:
    """How far apart an item's seeds are. A long item needs fewer."""
    return min(16, max(4, size >> 6))


@compiled
def _list_seeds(letters: Bytes, bounds: Integers, entries: Integers) -> int:
    count = 0
    for item in range(len(bounds) - 1):
        text = letters[bounds[item] : bounds[item + 1]]
        earlier, later, wanted = 0, 0, _SEED_BYTES - 1
        for at in range(len(text)):
            earlier, later = earlier << 8 | later >> 56 & 255, later << 8 | signed(text[index(at)])
            if at == wanted:
                entries[count] = _seed(earlier, later) & ~_ITEM_MASK | item
                count, wanted = count + 1, wanted + _stride(len(text))
    return count


@compiled
def _file_seeds(
    entries: Integers, shift: int, starts: npt.NDArray[np.int32], sieve: Integers
) -> int:
    """Thin the sorted entries out, and fill `starts` and `sieve`. Returns how many are left."""
    count, alike, last = 0, 0, -1
    for at in range(len(entries)):
        entry = entries[at]
        if entry == last:
            continue
        alike, last = 1 if (entry ^ last) >> _ITEM_BITS else alike + 1, entry
        if alike <= _MOST_ITEMS_A_SEED:
            entries[count], count = entry, count + 1
            starts[(entry >> shift) + 1] += 1
            sieve[entry >> shift + 2] |= _bits(entry)
    for slot in range(1, len(starts)):
        starts[slot] += starts[slot - 1]
    return count


@inlined
def _hash_runs(text: Bytes, size: int, hashes: Integers) -> int:
    """Write the hash of each run of `size` bytes to `hashes`, and return their number."""
    leaving, rolling = 1, 0
    for _ in range(size):
        leaving *= _STEP
    for at in range(len(text)):
        rolling = rolling * _STEP + signed(text[at])
        if at >= size:
            rolling -= leaving * signed(text[at - size])
        hashes[max(0, at - size + 1)] = mixed(rolling)
    return max(0, len(text) - size + 1)


@inlined
def _slot(table: Integers, size: int, gram: int) -> int:
    slot = gram >> 32 & size - 1
    while table[slot, 0] and table[slot, 0] != gram:
        slot = slot + 1 & size - 1
    return slot


@inlined
def _shared_bytes(item: Bytes, near: Bytes, grams: Integers, table: Integers) -> int:
    """How many of an item's bytes are in runs that `near` has too. Each of those serves once."""
    # The longer the text, the longer the runs that it has by chance.
    run, size = 10, 256
    while size < 2 * len(near):
        size *= 2
    while len(item) >> (run + 4) // 2:
        run += 2
    for slot in range(size):
        table[slot, 0] = table[slot, 1] = 0
    for at in range(_hash_runs(near, run, grams)):
        slot = _slot(table, size, grams[at] | 1)
        table[slot, 0], table[slot, 1] = grams[at] | 1, table[slot, 1] + 1
    shared = end = 0
    for at in range(_hash_runs(item, run, grams)):
        slot = _slot(table, size, grams[at] | 1)
        if table[slot, 1]:
            table[slot, 1] -= 1
            shared, end = shared + at + run - max(at, end), at + run
    return shared


@compiled
def _search(
    letters: Bytes,
    item_bounds: Integers,
    entries: Integers,
    starts: npt.NDArray[np.int32],
    sieve: Integers,
    shift: int,
    data: Bytes,
    bounds: Integers,
    offset: int,
    seen: Integers,
    grams: Integers,
    table: Integers,
    items: Integers,
    shares: npt.NDArray[np.float64],
) -> None:
    """Fill `items` and `shares`. `offset` is how many bytes earlier calls with `seen` have had."""
    for row in range(len(bounds) - 1):
        text, first = data[bounds[row] : bounds[row + 1]], offset + bounds[row]
        earlier = later = 0
        for at in range(len(text)):
            earlier, later = earlier << 8 | later >> 56 & 255, later << 8 | signed(text[index(at)])
            seed = _seed(earlier, later)
            if _bits(seed) & ~sieve[index(seed >> shift + 2)]:
                continue
            for entry in range(starts[seed >> shift], starts[(seed >> shift) + 1]):
                if (entries[entry] ^ seed) >> _ITEM_BITS or items[row] >= 0:
                    continue
                number = entries[entry] & _ITEM_MASK
                item = letters[item_bounds[number] : item_bounds[number + 1]]
                size = len(item)
                gap, stride = first + at - seen[number, 0], _stride(size)
                # A stock phrase gives one unbroken run of seeds, so a second run says more.
                score = seen[number, 1] + (1 if gap == stride else 3) if gap < min(at, size) else 1
                is_due = score >= max(_LEAST_SCORE, size // stride // 5)
                # Starting again keeps the time linear.
                seen[number, 0], seen[number, 1] = first + at, 0 if is_due else score
                if not is_due:
                    continue
                reach = size + size // 2
                shared = _shared_bytes(item, text[max(0, at - reach) : at + reach], grams, table)
                if shared >= max(
                    size // 2 + _MARGIN_BYTES, min(size - size // 10, _LEAST_SHARED_BYTES)
                ):
                    items[row], shares[row] = number, shared / size
