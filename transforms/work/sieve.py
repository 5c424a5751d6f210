"""A Bloom filter of a few articles' keys, so that of all others only those that matter move on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.base.columns.compiled import (
    Bytes,
    Integers,
    compiled,
    index,
    inlined,
    read_only,
)
from newsmill.transforms.base.columns.hashes import Words
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.run import Run

# With two bits set for each key, about 4 in 1,000 others pass.
_BITS_A_KEY = 32
_MOST_BITS = 1 << 30
_LARGEST_NEW_SHARE = 0.5
# As signed numbers, which wrap around alike.
_FIRST, _SECOND = 0xBF58476D1CE4E5B9 - 2**64, 0x94D049BB133111EB - 2**64


@dataclass(frozen=True)
class Sieve:
    """A stored Bloom filter. Without a `path`, every key passes."""

    path: str | None = None

    @classmethod
    def of(cls, run: Run, name: str, keys: Iterable[Words], count: int) -> "Sieve":
        """A sieve for about `count` keys."""
        size = min(_MOST_BITS, 1 << (count * _BITS_A_KEY + 64).bit_length())
        bits = np.zeros(size // 8, np.uint8)
        for some in keys:
            _set(_signed(some), bits)
        storage.write_bytes(path := f"{run.new_folder(name)}/sieve", pa.py_buffer(bits))
        return cls(path)

    @classmethod
    def of_new(
        cls, run: Run, name: str, parts: Parts, keys_of: Callable[[int], Words], keys_each: int
    ) -> "Sieve":
        """A sieve for the keys of the new parts, if those are a small share of all."""
        new = parts.new_parts()
        count = sum(part.n_articles for part in new)
        if count > _LARGEST_NEW_SHARE * parts.n_articles:
            return cls()
        return cls.of(run, name, (keys_of(part.number) for part in new), count * keys_each)

    def passing(self, keys: Words) -> Integers:
        """The positions of all keys that the sieve was made of, and of a few others."""
        if not self.path:
            return np.arange(len(keys))
        rows = np.empty(len(keys), np.int64)
        with storage.map_file(self.path) as file:
            return rows[: _find(_signed(keys), read_only(file.read_buffer()), rows)]


def _signed(keys: Words) -> Integers:
    return read_only(np.ascontiguousarray(keys).data).view(np.int64)


@inlined
def _cell(key: int, mixer: int, bits: Bytes) -> int:
    return ((key ^ key >> 32) * mixer >> 33) & 8 * len(bits) - 1


@compiled
def _set(keys: Integers, bits: Bytes) -> None:
    for key in keys:
        for cell in (_cell(key, _FIRST, bits), _cell(key, _SECOND, bits)):
            bits[index(cell >> 3)] |= 1 << (cell & 7)


@compiled
def _find(keys: Integers, bits: Bytes, rows: Integers) -> int:
    count = 0
    for row in range(len(keys)):
        cell = _cell(keys[row], _FIRST, bits)
        if bits[index(cell >> 3)] >> (cell & 7) & 1:
            cell = _cell(keys[row], _SECOND, bits)
            rows[index(count)] = row
            count += bits[index(cell >> 3)] >> (cell & 7) & 1
    return count
