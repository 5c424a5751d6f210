"""The keys by which a feed's lines are counted."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from newsmill.transforms.base.columns.texts import are_filled, as_bytes


def feed_name(feed: str | None, canonical_link: str) -> str:
    """The name of an article's feed, or its link's host if it has none."""
    return feed or canonical_link.partition("/")[0].partition("?")[0]


def feed_key(name: str) -> int:
    return xxh3_64_intdigest(name.encode(), seed=1)


def line_key(line: str, feed: int) -> int:
    """The key of a line in one feed. `key ^ feed` is the same for that line in every feed."""
    return xxh3_64_intdigest(line.encode()) ^ feed


def line_keys(titles: pa.Array, texts: pa.Array, feeds: pa.Array) -> pa.ListArray:
    """For each text, the keys of the lines below its title."""
    split = pc.split_pattern(texts, "\n")
    lines, rows, starts = (
        split.values,
        split.value_parent_indices().to_numpy(),
        split.offsets.to_numpy(),
    )
    title_lines = pc.count_substring(titles, "\n").to_numpy() + are_filled(titles)
    counts = (np.arange(len(lines)) >= (starts[:-1] + title_lines)[rows]) & are_filled(lines)
    hashes = np.fromiter(map(xxh3_64_intdigest, as_bytes(lines.filter(counts))), np.uint64)
    ends = np.append(0, np.cumsum(counts))[starts].astype(np.int32)
    return pa.ListArray.from_arrays(ends, hashes ^ feeds.to_numpy()[rows[counts]])
