"""Duplicates by text, among the articles that the pass over links has left."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.repeats import may_repeat
from newsmill.transforms.work.partitions import Buckets, leading_words
from newsmill.transforms.work.parts import read_part
from newsmill.transforms.work.slices import Routed, Slice, read_slices
from newsmill.transforms.work.tables import write_table
from newsmill.transforms.work.verdicts import BEST_FIRST, RANK_COLUMNS, VERDICTS, Tier

# The key of the raw fields finds a copy even if other rules, or other boilerplate, cleaned it.
_KEYS = ["text_key", "raw_key"]


def key_by_text(buckets: Buckets, part: int, _: None) -> Routed:
    """From a part to text buckets."""
    articles = read_part(buckets.work, part, [*_KEYS, *RANK_COLUMNS])
    return scatter_texts(buckets, part, articles, withdrawn=False)


def scatter_texts(buckets: Buckets, unit: int, articles: pa.Table, *, withdrawn: bool) -> Routed:
    ranks = articles.select(RANK_COLUMNS)
    ranks = ranks.append_column("withdrawn", pa.repeat(withdrawn, articles.num_rows))
    keys = pa.concat_tables(ranks.append_column("key", articles[key]) for key in _KEYS)
    kind = "withdrawn" if withdrawn else "text-keys"
    return buckets.scatter(kind, unit, keys, leading_words(keys["key"]))


def judge_texts(buckets: Buckets, bucket: int, slices: Iterable[Slice]) -> None:
    """Store a text bucket's verdicts."""
    keys = read_slices(slices)
    withdrawn = keys.filter(keys["withdrawn"])["place"]
    keys = keys.take(may_repeat(leading_words(keys["key"])))
    keys = keys.filter(pc.invert(pc.is_in(keys["place"], withdrawn)))
    keys = keys.sort_by([("key", "ascending"), *BEST_FIRST])
    places = keys["place"].to_numpy()
    texts = keys["key"].combine_chunks().dictionary_encode().indices.to_numpy()
    _, best = np.unique(texts, return_index=True)
    keepers = places[best][texts]
    copies = (places != keepers) & (keys["tier"].to_numpy() > Tier.PUBLISHED)
    count = int(copies.sum())
    columns = [places[copies], keepers[copies], ["duplicate_text"] * count, [None] * count]
    write_table(buckets.work.file("text-verdicts", bucket), pa.table(columns, schema=VERDICTS))
