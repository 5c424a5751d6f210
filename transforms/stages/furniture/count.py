"""Counting each feed's lines over distinct stories, new and published."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.settings.corpus import BoilerplateSettings
from newsmill.transforms.work.partitions import Buckets, leading_words
from newsmill.transforms.work.parts import is_published, read_draft
from newsmill.transforms.work.slices import Routed, Slice, read_slices
from newsmill.transforms.work.tables import write_table

COUNTS = pa.schema({"key": pa.uint64(), "feed_key": pa.uint64(), "stories": pa.int64()})

_COLUMNS = ["line_keys", "feed_key", "title_key", "link_key", "raw_key"]


def key_by_line(buckets: Buckets, part: int, _: None) -> Routed:
    """From a part to line buckets. A feed's own key counts as a line that all its articles have."""
    articles = read_draft(buckets.work, part, _COLUMNS)
    titles = pc.coalesce(articles["title_key"], articles["raw_key"])
    stories = pa.table(
        {
            "feed_key": articles["feed_key"],
            "title": leading_words(titles),
            "link": leading_words(pc.coalesce(articles["link_key"], titles)),
            "is_new": pa.repeat(not is_published(part), articles.num_rows),
        }
    )
    lines = articles["line_keys"].combine_chunks()
    keys = np.concatenate([lines.flatten().to_numpy(), articles["feed_key"].to_numpy()])
    rows = np.concatenate([lines.value_parent_indices().to_numpy(), np.arange(len(lines))])
    return buckets.scatter("line-keys", part, stories.take(rows).append_column("key", [keys]), keys)


def count_lines(
    settings: BoilerplateSettings, buckets: Buckets, bucket: int, slices: Iterable[Slice]
) -> None:
    """Versions of a story share their title or their link, so the lower of two counts holds."""
    lines = read_slices(slices)
    keys, counts = np.unique(lines["key"].to_numpy(), return_counts=True)
    frequent = lines.filter(pc.is_in(lines["key"], pa.array(keys[counts >= settings.min_count])))
    counted = frequent.group_by(["key", "feed_key"], use_threads=False).aggregate(
        [("title", "count_distinct"), ("link", "count_distinct"), ("is_new", "any")]
    )
    stories = pc.min_element_wise(counted["title_count_distinct"], counted["link_count_distinct"])
    table = pa.table([counted["key"], counted["feed_key"], stories], schema=COUNTS)
    write_table(buckets.work.file("line-counts", bucket), table.filter(counted["is_new_any"]))
