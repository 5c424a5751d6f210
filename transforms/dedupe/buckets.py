"""What the passes over links and over texts share."""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from newsmill.transforms.hashing import KEY_BYTES
from newsmill.transforms.work.scratch import Scratch
from newsmill.transforms.work.slices import Routed, write_slices

# The best copy sorts first. The place only parts rows that are equal in every field.
BEST_FIRST = [("n_chars", "descending"), ("doc_id", "ascending"), ("place", "ascending")]
RANK_COLUMNS = [name for name, _ in BEST_FIRST]

VERDICTS = pa.schema(
    {"place": pa.int64(), "keeper": pa.int64(), "reason": pa.string(), "detail": pa.string()}
)

_BUCKET_BYTES = 256 << 20
_FEWEST_BUCKETS = 12


@dataclass(frozen=True)
class Buckets:
    scratch: Scratch
    parts: int
    count: int

    @classmethod
    def plan(cls, scratch: Scratch, text_bytes: int) -> "Buckets":
        """A bucket must fit in memory even if every article shares its link."""
        parts = len(scratch.files("parts"))
        count = max(min(parts, _FEWEST_BUCKETS), math.ceil(text_bytes / _BUCKET_BYTES))
        return cls(scratch, parts, count)

    def scatter(self, kind: str, unit: int, table: pa.Table, key: str) -> Routed:
        """Store a table so that rows with equal `key` meet in one bucket."""
        if not table.num_rows:
            return []
        keys = table[key].combine_chunks()
        words = np.frombuffer(keys.buffers()[1], "<u4").reshape(-1, KEY_BYTES // 4)
        first_words = words[keys.offset : keys.offset + len(keys), 0].astype(np.int64)
        return write_slices(self.scratch.file(kind, unit), table, first_words % self.count)
