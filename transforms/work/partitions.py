"""Hash partitions, in which the rows of all parts that have equal keys meet."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.hashes import Words
from newsmill.transforms.work.parts import Parts, part_of
from newsmill.transforms.work.tables import Integers

_PARTITION_BYTES = 256 << 20
_PARTITION_ARTICLES = 100_000
_FEWEST_PARTITIONS = 12
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Routed(NamedTuple):
    """Rows on their way to the next step of a pass, and the unit that each goes to."""

    rows: pa.Table
    units: Integers


@dataclass(frozen=True)
class Partitions:
    """Where a pass sends rows: to one of `count` partitions by key, or back to their parts."""

    count: int
    parts_a_unit: int = 1

    @classmethod
    def for_parts(cls, parts: Parts) -> "Partitions":
        """So many that each fits in memory even if every article has a duplicate."""
        articles = parts.n_articles
        needed = math.ceil(max(parts.text_bytes / _PARTITION_BYTES, articles / _PARTITION_ARTICLES))
        return cls(max(1, needed, min(_FEWEST_PARTITIONS, math.ceil(articles / 5_000))))

    def for_share(self, share: float) -> "Partitions":
        """Fewer and wider units, for steps that touch only this share of the articles."""
        return Partitions(max(1, math.ceil(self.count * share)), int(1 / max(share, 1e-6)))

    def by_key(self, rows: pa.Table, keys: Words) -> Routed:
        return Routed(rows, ((keys * _MIXER) >> np.uint64(32)).astype(np.int64) % self.count)

    def by_part(self, rows: pa.Table) -> Routed:
        """Send each row to the unit that reads the article of its `row_id`."""
        return Routed(rows, part_of(rows["row_id"].to_numpy()) // self.parts_a_unit)
