"""Bringing together the rows of all parts that have equal keys."""

import math
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.base.hashing import KEY_BYTES
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.parts import part_of
from newsmill.transforms.work.slices import Routed, write_slices

Words = npt.NDArray[np.uint64]

SHUFFLE = "shuffle"

_BUCKET_BYTES = 256 << 20
_BUCKET_ARTICLES = 100_000
_FEWEST_BUCKETS = 12
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Buckets:
    work: WorkFolder
    parts: list[int]
    count: int
    parts_a_unit: int = 1

    @classmethod
    def plan(cls, work: WorkFolder, parts: list[int], articles: int, text_bytes: int) -> "Buckets":
        """A bucket must fit in memory even if every article has a duplicate."""
        needed = math.ceil(max(text_bytes / _BUCKET_BYTES, articles / _BUCKET_ARTICLES))
        shared_out = min(_FEWEST_BUCKETS, math.ceil(articles / 5_000))
        return cls(work, parts, max(1, needed, shared_out))

    def for_share(self, work: WorkFolder, share: float) -> "Buckets":
        """Fewer and wider units, for steps that touch only this share of the articles."""
        count = max(1, math.ceil(self.count * share))
        return Buckets(work, self.parts, count, int(1 / max(share, 1e-6)))

    def holders(self, places: npt.NDArray[np.int64]) -> npt.NDArray[np.int64]:
        """The units that fetch these articles."""
        return part_of(places) // self.parts_a_unit

    def file(self, kind: str, unit: int) -> str:
        """For data on its way to the next step, which is deleted when the pipeline has run."""
        return self.work.file(f"{SHUFFLE}/{kind}", unit)

    def of(self, keys: Words) -> npt.NDArray[np.int64]:
        return ((keys * _MIXER) >> np.uint64(32)).astype(np.int64) % self.count

    def scatter(self, kind: str, unit: int, table: pa.Table, keys: Words) -> Routed:
        """Store a table so that rows with equal `keys` meet in one bucket."""
        if not table.num_rows:
            return []
        return write_slices(self.file(kind, unit), table, self.of(keys))


def byte_rows(column: pa.Array | pa.ChunkedArray) -> npt.NDArray[np.uint8]:
    """A column of fixed-size binary values without nulls, as a matrix."""
    values = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    width = values.type.byte_width
    data = np.frombuffer(values.buffers()[1] or b"", np.uint8)
    return data[values.offset * width : (values.offset + len(values)) * width].reshape(-1, width)


def leading_words(keys: pa.Array | pa.ChunkedArray) -> Words:
    """The first eight bytes of each hash."""
    return byte_rows(keys).view("<u8").reshape(-1, KEY_BYTES // 8)[:, 0].copy()
