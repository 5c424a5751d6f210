"""The pass that measures what a document shares with others: its sentences, and its copies."""

from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base import storage
from newsmill.transforms.base.columns.hashes import Words
from newsmill.transforms.base.columns.repeats import may_repeat
from newsmill.transforms.base.columns.texts import whole
from newsmill.transforms.corpus.keys.sentences import sentence_sizes
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.stages.filtering.measuring import stored_form
from newsmill.transforms.stages.filtering.signals import N_COPIES, REUSED_SHARE
from newsmill.transforms.stages.steps import ActiveSteps
from newsmill.transforms.work.partitions import Partitions, Routed
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.pipelines import Shuffle
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.slices import SliceUnits
from newsmill.transforms.work.sql import load, load_rows
from newsmill.transforms.work.tables import Integers, WorkTable
from newsmill.transforms.work.verdicts import Articles

_REUSED = pa.schema({"row_id": pa.int64(), "n_bytes": pa.int64()})
_COPIES = pa.schema(map(DROPPED.schema.field, ("reason", "duplicate_of")))
_SIEVE_BITS = 26

_SIGNALS = f"""
SELECT row_id, coalesce(shared.n_bytes / wanted.n_bytes, 0) AS {REUSED_SHARE.name},
       coalesce(copies, 0) AS {N_COPIES.name}
FROM wanted
LEFT JOIN (SELECT row_id, sum(n_bytes) AS n_bytes FROM reused GROUP BY row_id) AS shared
    USING (row_id)
LEFT JOIN (
    SELECT duplicate_of AS doc_id, count(*) AS copies FROM drops
    WHERE reason <> '{Reason.REMOVED}' GROUP BY duplicate_of
) USING (doc_id)
ORDER BY row_id
"""


def measure_reuse(run: Run, steps: ActiveSteps, documents: Articles) -> pa.Table | None:
    """By `row_id`, the signals of the new documents, or with `--remeasure` of all.

    None if the corpus is older than these signals.
    """
    wanted = documents if run.change.remeasure else documents.new
    if REUSED_SHARE not in steps.signals or not wanted.parts.by_number:
        return None
    parts, reused = documents.parts, run.new_table("reused sentences", _REUSED)
    partitions = Partitions.for_parts(wanted.parts)
    sieve = None if wanted.parts.n_articles == parts.n_articles else _sieve(run, wanted.parts)
    with run.sql() as db:
        documents.load(db, "documents", [])
        listed = db.sql("FROM documents").to_arrow_table().sort_by("row_id")
        if units := run.new_units("documents to compare", partitions.by_part(listed)):
            run.executor.shuffle(FindReused(units, partitions, parts, sieve, reused))
        load(db, "reused", reused)
        wanted.load(db, "wanted", ["doc_id", "n_bytes"])
        earlier = run.change.extended if run.change.remeasure else None
        drops = [*run.folder.read_table(earlier, DROPPED, _COPIES.names)]
        load_rows(db, "drops", [*drops, *run.rows_added(DROPPED, _COPIES.names)], _COPIES)
        found = db.sql(_SIGNALS).to_arrow_table()
    signals = {each.name: stored_form(found[each.name], each) for each in (REUSED_SHARE, N_COPIES)}
    return pa.table({"row_id": found["row_id"]} | signals)


class FindReused(Shuffle):
    """From the documents that `units` list to `reused`: the bytes of their shared sentences."""

    def __init__(
        self,
        units: SliceUnits,
        partitions: Partitions,
        parts: Parts,
        sieve: str | None,
        reused: WorkTable,
    ) -> None:
        super().__init__("shared sentences", units, partitions)
        self._parts, self._sieve, self._reused = parts, sieve, reused

    def expand(self, begin: Any) -> Any:
        return (
            begin
            | self.create()
            | self.step(key_by_sentence, self._parts, self.partitions, self._sieve)
            | "sentences into partitions" >> beam.GroupByKey()
            | self.step(add_up_shared, self._reused)
        )


def key_by_sentence(
    parts: Parts, partitions: Partitions, sieve: str | None, _: int, listed: pa.Table
) -> Routed:
    stored = pa.concat_tables(parts.fetch(listed["row_id"], ["sentence_keys", "row_id"]))
    lists = whole(stored["sentence_keys"])
    keys = lists.flatten().to_numpy()
    row_ids = stored["row_id"].to_numpy()[pc.list_parent_indices(lists).to_numpy()]
    if sieve:
        bits, cells = np.frombuffer(storage.read_bytes(sieve), np.uint8), _cells(keys)
        passes = bits[cells >> 3] >> (cells & 7) & 1 > 0
        keys, row_ids = keys[passes], row_ids[passes]
    return partitions.by_key(pa.table({"key": keys, "row_id": row_ids}), keys)


def add_up_shared(out: WorkTable, partition: int, sentences: pa.Table) -> None:
    sentences = sentences.take(may_repeat(sentences["key"].to_numpy()))
    holders = sentences.group_by("key", use_threads=False).aggregate(
        [("row_id", "min"), ("row_id", "max")]
    )
    shared_keys = holders.filter(pc.field("row_id_min") != pc.field("row_id_max"))["key"]
    shared = sentences.filter(pc.is_in(sentences["key"], shared_keys))
    sizes = sentence_sizes(shared["key"].to_numpy())
    out.write(partition, pa.table({"row_id": shared["row_id"], "n_bytes": sizes}))


def _sieve(run: Run, new: Parts) -> str:
    """A file with a bit set for each new sentence, so that few published ones are shuffled."""
    cells = np.zeros(1 << _SIEVE_BITS, np.bool_)
    for part in new.by_number:
        keys = whole(new.read(part, ["sentence_keys"])["sentence_keys"]).flatten()
        cells[_cells(keys.to_numpy())] = True
    path = f"{run.new_folder('new sentences')}/sieve"
    storage.write_bytes(path, np.packbits(cells, bitorder="little").tobytes())
    return path


def _cells(keys: Words) -> Integers:
    return (keys >> np.uint64(64 - _SIEVE_BITS)).astype(np.int64)
