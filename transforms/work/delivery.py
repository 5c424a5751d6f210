"""Proof that a runner gave each slice to exactly one unit.

A group that was skipped or split would let duplicates through with every count in order. So each
unit records the hashes of what it gave less those of what it took, and all records must add up to
nothing. A record is the name of an empty file, so that one listing reads them all.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import xxhash

from newsmill.transforms.base import storage
from newsmill.transforms.work.slices import Slice

Elements = Iterable[tuple[int, Slice | None]]

_MODULUS = 2**64


@dataclass(frozen=True)
class Deliveries:
    """The records of the pass whose slices are in `folder`."""

    folder: str

    def record(self, step: str, unit: int, taken: Elements, given: Elements) -> None:
        """Note what a unit took and gave. One that is run again makes the same record."""
        amount = (_total(given) - _total(taken)) % _MODULUS
        storage.write_bytes(f"{self.folder}/deliveries/{step}.{unit}.{amount}", b"")

    def add_up(self, fed: Elements) -> bool:
        """Whether all that was given, or `fed` to the pipeline at its start, was taken once."""
        names = storage.names_in(f"{self.folder}/deliveries")
        records = [name.rsplit(".", 1) for name in names]
        is_split = len({unit for unit, _ in records}) < len(records)
        left = _total(fed) + sum(int(amount) for _, amount in records)
        return not is_split and left % _MODULUS == 0


def _total(elements: Elements) -> int:
    # Less the work folder, which is another once a run in a bucket is carried on.
    names = ((unit, each and (each.path.split("/")[-2:], each.start)) for unit, each in elements)
    return sum(xxhash.xxh3_64_intdigest(ascii(name).encode()) for name in names)
