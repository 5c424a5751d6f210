"""Proof that a runner gave each routed slice to exactly one unit.

A group that was skipped or split would let duplicates through with every count in order. So each
unit enters the hashes of what it gave less those of what it took, and all entries must add up to
nothing. An entry is the name of an empty file, so that one listing reads them all.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import xxhash

from newsmill.transforms.base import storage
from newsmill.transforms.work.slices import Slice

Elements = Iterable[tuple[int, Slice | None]]

_MODULUS = 2**64


@dataclass(frozen=True)
class Balance:
    folder: str

    def enter(self, step: str, unit: int, taken: Elements, given: Elements) -> None:
        """A unit that is run again makes the same entry."""
        amount = (_total(given) - _total(taken)) % _MODULUS
        storage.write_bytes(f"{self.folder}/{step}.{unit}.{amount}", b"")

    def is_even(self, fed: Elements) -> bool:
        """`fed` are the elements that the pipeline began with."""
        entries = [name.rsplit(".", 1) for name in storage.names_in(self.folder)]
        is_split = len({unit for unit, _ in entries}) < len(entries)
        left = _total(fed) + sum(int(amount) for _, amount in entries)
        return not is_split and left % _MODULUS == 0


def _total(elements: Elements) -> int:
    # Less the work folder, which is another once a run in a bucket is carried on.
    names = ((unit, each and (each.path.split("/")[-2:], each.start)) for unit, each in elements)
    return sum(xxhash.xxh3_64_intdigest(ascii(name).encode()) for name in names)
