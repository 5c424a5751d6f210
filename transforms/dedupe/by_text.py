"""Duplicates by text, among the articles that the pass over links has left."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.dedupe.buckets import BEST_FIRST, RANK_COLUMNS, VERDICTS, Buckets
from newsmill.transforms.work.parts import read_part
from newsmill.transforms.work.slices import Routed, Slice, read_slices, write_table

KEY_COLUMNS = ["text_key", *RANK_COLUMNS]


def key_by_text(buckets: Buckets, part: int, _: None) -> Routed:
    """From a part to text buckets."""
    keys = read_part(buckets.scratch, part, KEY_COLUMNS)
    keys = keys.append_column("withdrawn", pa.repeat(False, keys.num_rows))
    return buckets.scatter("text-keys", part, keys, "text_key")


def judge_texts(buckets: Buckets, bucket: int, slices: Iterable[Slice]) -> None:
    """Store a text bucket's verdicts."""
    keys = read_slices(slices)
    withdrawn = keys.filter(keys["withdrawn"])["place"]
    keys = keys.filter(pc.invert(pc.is_in(keys["place"], withdrawn)))
    keys = keys.sort_by([("text_key", "ascending"), *BEST_FIRST])
    places = keys["place"].to_numpy()
    texts = keys["text_key"].combine_chunks().dictionary_encode().indices.to_numpy()
    _, best = np.unique(texts, return_index=True)
    keepers = places[best][texts]
    copies = places != keepers
    count = int(copies.sum())
    columns = [places[copies], keepers[copies], ["duplicate_text"] * count, [None] * count]
    write_table(buckets.scratch.file("text-verdicts", bucket), pa.table(columns, schema=VERDICTS))
