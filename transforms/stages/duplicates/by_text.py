"""Duplicates by text, among the articles that the comparison of links has left."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.hashes import leading_words
from newsmill.transforms.base.columns.repeats import may_repeat
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.work.partitions import Partitions, Routed
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.sieve import Sieve
from newsmill.transforms.work.tables import WorkTable
from newsmill.transforms.work.verdicts import BEST_FIRST, RANK_COLUMNS, Tier

# The key of the raw fields finds a copy even if other rules, or other furniture, cleaned it.
KEYS = ["text_key", "raw_key"]


def key_by_text(parts: Parts, partitions: Partitions, sieve: Sieve, part: int) -> Routed:
    articles = parts.read(part, [*KEYS, *RANK_COLUMNS])
    if sieve.path:
        articles = articles.take(
            np.union1d(*(sieve.passing(leading_words(articles[key])) for key in KEYS))
        )
    return to_text_partitions(partitions, articles, withdrawn=False)


def to_text_partitions(partitions: Partitions, articles: pa.Table, *, withdrawn: bool) -> Routed:
    """Send each article to the partitions of both its keys, to take part or to be `withdrawn`."""
    ranks = articles.select(RANK_COLUMNS)
    ranks = ranks.append_column("withdrawn", pa.repeat(withdrawn, articles.num_rows))
    keys = pa.concat_tables(ranks.append_column("key", articles[key]) for key in KEYS)
    return partitions.by_key(keys, leading_words(keys["key"]))


def judge_texts(out: WorkTable, partition: int, keys: pa.Table) -> None:
    """Store a partition's verdicts."""
    withdrawn = keys.filter(keys["withdrawn"])["row_id"]
    keys = keys.take(may_repeat(leading_words(keys["key"])))
    keys = keys.filter(pc.invert(pc.is_in(keys["row_id"], withdrawn)))
    keys = keys.sort_by([("key", "ascending"), *BEST_FIRST])
    row_ids = keys["row_id"].to_numpy()
    texts = keys["key"].combine_chunks().dictionary_encode().indices.to_numpy()
    _, best = np.unique(texts, return_index=True)
    keepers = row_ids[best][texts]
    copies = (row_ids != keepers) & (keys["tier"].to_numpy() > Tier.PUBLISHED)
    reasons = pa.repeat(Reason.DUPLICATE_TEXT, int(copies.sum()))
    verdicts = {"row_id": row_ids[copies], "keeper": keepers[copies], "reason": reasons}
    out.write(partition, pa.table(verdicts))
