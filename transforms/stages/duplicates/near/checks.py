"""The true similarity of candidate pairs, from their texts."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.texts import whole
from newsmill.transforms.corpus.keys.grams import GramSets
from newsmill.transforms.text.articles import fold_all
from newsmill.transforms.work.partitions import Buckets
from newsmill.transforms.work.parts import fetch
from newsmill.transforms.work.slices import Routed, Slice, read_slices, write_slices
from newsmill.transforms.work.tables import write_table

CHECKED = pa.schema({"worse": pa.int64(), "better": pa.int64(), "similarity": pa.float64()})


def plan_checks(buckets: Buckets, pairs: pa.Table) -> tuple[Routed, dict[int, Slice]]:
    """For each part the texts that buckets want of it, and for each bucket its pairs."""
    worse, better = pairs["worse"].to_numpy(), pairs["better"].to_numpy()
    homes = buckets.of(better.astype(np.uint64))
    wanted = pa.table({"place": np.concatenate([worse, better]), "bucket": np.tile(homes, 2)})
    wanted = wanted.group_by(["place", "bucket"], use_threads=False).aggregate([])
    path = buckets.work.file("text-requests", 0)
    requests = write_slices(path, wanted, buckets.holders(wanted["place"].to_numpy()))
    return requests, dict(write_slices(buckets.work.file("pairs", 0), pairs, homes))


def fetch_texts(buckets: Buckets, part: int, request: Slice) -> Routed:
    """From a part to the buckets that hold its articles' pairs."""
    wanted = read_slices([request])
    places, rows = np.unique(wanted["place"].to_numpy(), return_inverse=True)
    found = pa.concat_tables(fetch(buckets.work, places, ["text"]))
    texts = pa.table({"place": places, "text": fold_all(whole(found["text"]))}).take(rows)
    path = buckets.file("pair-texts", part)
    return write_slices(path, texts, wanted["bucket"].to_numpy())


def check_pairs(
    pairs_of: dict[int, Slice], buckets: Buckets, bucket: int, slices: Iterable[Slice]
) -> None:
    fetched = read_slices(slices).sort_by("place")
    places, texts = fetched["place"].to_numpy(), fetched["text"].combine_chunks()
    pairs = read_slices([pairs_of[bucket]]).sort_by("worse")
    rows = (places.searchsorted(pairs[side].to_numpy()).tolist() for side in ("worse", "better"))
    measured = list(map(GramSets(texts).similarity, *rows))
    checked = pa.table([pairs["worse"], pairs["better"], measured], schema=CHECKED)
    write_table(buckets.work.file("checked", bucket), checked)
