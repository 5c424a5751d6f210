"""The true similarity of candidate pairs, and of the members of crowds, from their texts."""

from typing import Any, NamedTuple

import apache_beam as beam
import numpy as np
import pyarrow as pa

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.base.columns.texts import whole
from newsmill.transforms.corpus.keys.grams import GramSets
from newsmill.transforms.settings.corpus import DedupeSettings
from newsmill.transforms.stages.duplicates.near.crowds import twins
from newsmill.transforms.text.fold_columns import fold_all
from newsmill.transforms.work.partitions import Partitions, Routed
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.pipelines import Shuffle
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.slices import Slice, SliceUnits, read_slices
from newsmill.transforms.work.tables import WorkTable, grouped

CHECKED = pa.schema({"worse": pa.int64(), "better": pa.int64(), "similarity": pa.float64()})


class Comparisons(NamedTuple):
    """What is compared in each partition: single pairs, and the members of whole crowds."""

    pairs: dict[int, Slice]
    crowds: dict[int, Slice]


def check_pairs(
    run: Run, name: str, parts: Parts, partitions: Partitions, pairs: pa.Table, crowds: pa.Table
) -> WorkTable:
    """Each of `pairs` with its similarity, and the twins in `crowds`, which are listed best first.

    A pair is measured in the partition of its better article.
    """
    worse, better = pairs["worse"].to_numpy(), pairs["better"].to_numpy()
    routed = partitions.by_key(pairs, better.astype(np.uint64))
    members = partitions.by_key(crowds, crowds["crowd"].to_numpy().astype(np.uint64))
    wanted = {
        "row_id": np.concatenate([worse, better, crowds["row_id"].to_numpy()]),
        "partition": np.concatenate([routed.units, routed.units, members.units]),
    }
    distinct = pa.table(wanted).group_by(list(wanted), use_threads=False).aggregate([])
    requests = run.new_units(f"{name} wanted texts", partitions.by_part(distinct))
    comparisons = Comparisons(
        dict(run.new_units(f"{name} pairs", routed)), dict(run.new_units(f"{name} crowds", members))
    )
    checked = run.new_table(f"{name} similarities", CHECKED)
    name, settings = f"check pairs, {name}", run.settings.dedupe
    run.executor.shuffle(
        CheckPairs(name, requests, partitions, parts, settings, comparisons, checked)
    )
    return checked


class CheckPairs(Shuffle):
    """From requests for texts, and the comparisons of each partition, to exact similarities."""

    def __init__(
        self,
        name: str,
        requests: SliceUnits,
        partitions: Partitions,
        parts: Parts,
        settings: DedupeSettings,
        comparisons: Comparisons,
        checked: WorkTable,
    ) -> None:
        super().__init__(name, requests, partitions)
        self._parts, self._settings = parts, settings
        self._comparisons, self._checked = comparisons, checked

    def expand(self, begin: Any) -> Any:
        return (
            begin
            | self.create()
            | self.route(fetch_texts, self._parts)
            | "texts into partitions" >> beam.GroupByKey()
            | self.step(measure_pairs, self._settings, self._comparisons, self._checked)
        )


def fetch_texts(parts: Parts, _: int, wanted: pa.Table) -> Routed:
    """Send each folded text to the partitions that compare it."""
    row_ids, positions = np.unique(wanted["row_id"].to_numpy(), return_inverse=True)
    found = pa.concat_tables(parts.fetch(row_ids, ["text"]))
    texts = pa.table({"row_id": row_ids, "text": fold_all(whole(found["text"]))})
    return Routed(texts.take(positions), wanted["partition"].to_numpy())


def measure_pairs(
    settings: DedupeSettings, wanted: Comparisons, out: WorkTable, partition: int, fetched: pa.Table
) -> None:
    fetched = fetched.sort_by("row_id")
    row_ids, texts = fetched["row_id"].to_numpy(), fetched["text"].combine_chunks()
    checked = []
    if partition in wanted.pairs:
        pairs = read_slices([wanted.pairs[partition]]).sort_by("worse")
        sides = (row_ids.searchsorted(side.to_numpy()).tolist() for side in pairs.columns)
        similarities = list(map(GramSets(texts).similarity, *sides))
        checked.append(pairs.append_column("similarity", [similarities]))
    if partition in wanted.crowds:
        members = read_slices([wanted.crowds[partition]])
        for _, crowd in grouped(members, members["crowd"].to_numpy()):
            folded = texts.take(row_ids.searchsorted(crowd["row_id"].to_numpy()))
            checked.append(table_of(list(twins(settings, crowd, folded)), CHECKED))
    out.write(partition, pa.concat_tables(checked))
