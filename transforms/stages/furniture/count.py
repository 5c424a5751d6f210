"""The pass that counts each feed's lines."""

from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.hashes import leading_words
from newsmill.transforms.work.partitions import Partitions, Routed
from newsmill.transforms.work.parts import FIRST_PUBLISHED_PART, Parts
from newsmill.transforms.work.pipelines import Shuffle
from newsmill.transforms.work.tables import WorkTable

LINE_COUNTS = pa.schema({"key": pa.uint64(), "feed_key": pa.uint64(), "stories": pa.int64()})


class CountLines(Shuffle):
    """From drafts and published articles to `counts`: in how many stories each line stands.

    It has the lines that a new article holds and that occur `min_count` times. A feed's own key
    counts as a line of all its articles.
    """

    def __init__(self, parts: Parts, min_count: int, counts: WorkTable) -> None:
        super().__init__("count lines", parts.units(), Partitions.for_parts(parts))
        self._parts, self._min_count, self._counts = parts, min_count, counts

    def expand(self, begin: Any) -> Any:
        return (
            begin
            | self.create()
            | self.step(key_by_line, self._parts, self.partitions)
            | "lines into partitions" >> beam.GroupByKey()
            | self.step(count_stories, self._min_count, self._counts)
        )


def key_by_line(parts: Parts, partitions: Partitions, part: int) -> Routed:
    articles = parts.read(part, ["line_keys", "feed_key", "title_key", "link_key", "raw_key"])
    titles = pc.coalesce(articles["title_key"], articles["raw_key"])
    stories = pa.table(
        {
            "feed_key": articles["feed_key"],
            "title": leading_words(titles),
            "link": leading_words(pc.coalesce(articles["link_key"], titles)),
            "is_new": pa.repeat(part < FIRST_PUBLISHED_PART, articles.num_rows),
        }
    )
    lines = articles["line_keys"].combine_chunks()
    keys = np.concatenate([lines.flatten().to_numpy(), articles["feed_key"].to_numpy()])
    rows = np.concatenate([lines.value_parent_indices().to_numpy(), np.arange(len(lines))])
    return partitions.by_key(stories.take(rows).append_column("key", [keys]), keys)


def count_stories(min_count: int, out: WorkTable, partition: int, lines: pa.Table) -> None:
    keys, counts = np.unique(lines["key"].to_numpy(), return_counts=True)
    frequent = lines.filter(pc.is_in(lines["key"], pa.array(keys[counts >= min_count])))
    counted = frequent.group_by(["key", "feed_key"], use_threads=False).aggregate(
        [("title", "count_distinct"), ("link", "count_distinct"), ("is_new", "any")]
    )
    # Versions of a story share their title or their link, so the lower of the two counts holds.
    stories = pc.min_element_wise(counted["title_count_distinct"], counted["link_count_distinct"])
    out.write(partition, counted.append_column("stories", stories).filter(counted["is_new_any"]))
