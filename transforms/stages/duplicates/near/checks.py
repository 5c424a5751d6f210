"""The true similarity of candidate pairs, from their texts."""

from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.texts import whole
from newsmill.transforms.corpus.keys.grams import GramSets
from newsmill.transforms.text.fold_columns import fold_all
from newsmill.transforms.work.partitions import Partitions, Routed
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.pipelines import Shuffle
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.slices import Slice, SliceUnits, read_slices
from newsmill.transforms.work.tables import WorkTable

CHECKED = pa.schema({"worse": pa.int64(), "better": pa.int64(), "similarity": pa.float64()})


def check_pairs(
    run: Run, name: str, parts: Parts, partitions: Partitions, pairs: pa.Table
) -> WorkTable:
    """Each pair with its similarity, which is measured in the partition of the better article."""
    worse, better = pairs["worse"].to_numpy(), pairs["better"].to_numpy()
    routed = partitions.by_key(pairs, better.astype(np.uint64))
    wanted = {"row_id": np.concatenate([worse, better]), "partition": np.tile(routed.units, 2)}
    distinct = pa.table(wanted).group_by(list(wanted), use_threads=False).aggregate([])
    requests = run.new_units(f"{name} wanted texts", partitions.by_part(distinct))
    pairs_of = dict(run.new_units(f"{name} pairs", routed))
    checked = run.new_table(f"{name} similarities", CHECKED)
    name = f"check pairs, {name}"
    run.executor.shuffle(CheckPairs(name, requests, partitions, parts, pairs_of, checked))
    return checked


class CheckPairs(Shuffle):
    """From requests for texts, and the pairs of each partition, to exact similarities."""

    def __init__(
        self,
        name: str,
        requests: SliceUnits,
        partitions: Partitions,
        parts: Parts,
        pairs_of: dict[int, Slice],
        checked: WorkTable,
    ) -> None:
        super().__init__(name, requests, partitions)
        self._parts, self._pairs_of, self._checked = parts, pairs_of, checked

    def expand(self, begin: Any) -> Any:
        return (
            begin
            | self.create()
            | self.step(fetch_texts, self._parts)
            | "texts into partitions" >> beam.GroupByKey()
            | self.step(measure_pairs, self._pairs_of, self._checked)
        )


def fetch_texts(parts: Parts, _: int, wanted: pa.Table) -> Routed:
    """Send each folded text to the partitions that hold its pairs."""
    row_ids, positions = np.unique(wanted["row_id"].to_numpy(), return_inverse=True)
    found = pa.concat_tables(parts.fetch(row_ids, ["text"]))
    texts = pa.table({"row_id": row_ids, "text": fold_all(whole(found["text"]))})
    return Routed(texts.take(positions), wanted["partition"].to_numpy())


def measure_pairs(
    pairs_of: dict[int, Slice], out: WorkTable, partition: int, fetched: pa.Table
) -> None:
    fetched = fetched.sort_by("row_id")
    row_ids, texts = fetched["row_id"].to_numpy(), fetched["text"].combine_chunks()
    pairs = read_slices([pairs_of[partition]]).sort_by("worse")
    sides = (row_ids.searchsorted(pairs[side].to_numpy()).tolist() for side in ("worse", "better"))
    similarities = list(map(GramSets(texts).similarity, *sides))
    out.write(partition, pairs.append_column("similarity", [similarities]))
