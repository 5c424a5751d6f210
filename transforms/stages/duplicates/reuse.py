"""The pass that measures what a document shares with others: its sentences, and its copies."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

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
from newsmill.transforms.work.sieve import Sieve
from newsmill.transforms.work.sql import load, load_rows
from newsmill.transforms.work.tables import WorkTable
from newsmill.transforms.work.units import Unit
from newsmill.transforms.work.verdicts import Articles

_REUSED = pa.schema({"row_id": pa.int64(), "n_bytes": pa.int64()})
_SIGNAL_COLUMNS = pa.schema(
    [("row_id", pa.int64()), *((each.name, each.type) for each in (REUSED_SHARE, N_COPIES))]
)
_COPIES = pa.schema(map(DROPPED.schema.field, ("reason", "duplicate_of")))
_SENTENCES_AN_ARTICLE = 30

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
"""


def measure_reuse(run: Run, steps: ActiveSteps, documents: Articles) -> WorkTable | None:
    """By `row_id`, the signals of the new documents, or with `--remeasure` of all.

    None if the corpus is older than these signals.
    """
    wanted = documents if run.change.remeasure else documents.new
    if REUSED_SHARE not in steps.signals or not wanted.parts.by_number:
        return None
    parts, reused = documents.parts, run.new_table("reused sentences", _REUSED)
    partitions = Partitions.for_parts(wanted.parts)
    sieve = Sieve() if run.change.remeasure else new_sentences(run, "sentences to compare", parts)
    if units := documents.units(run, "documents to compare"):
        run.executor.shuffle(FindReused(units, partitions, parts, sieve, reused))
    signals = run.new_table("reuse", _SIGNAL_COLUMNS)
    with run.sql() as db:
        load(db, "reused", reused)
        wanted.load(db, "wanted", ["doc_id", "n_bytes"])
        earlier = run.change.extended if run.change.remeasure else None
        drops = run.folder.read_table(earlier, DROPPED, _COPIES.names)
        load_rows(db, "drops", chain(drops, run.rows_added(DROPPED, _COPIES.names)), _COPIES)
        for number, found in enumerate(map(pa.table, db.sql(_SIGNALS).to_arrow_reader(1 << 20))):
            stored = [stored_form(found[each.name], each) for each in (REUSED_SHARE, N_COPIES)]
            signals.write(number, pa.table([found["row_id"], *stored], _SIGNAL_COLUMNS.names))
    return signals


def new_sentences(run: Run, name: str, parts: Parts) -> Sieve:
    """A sieve for the sentences of the new parts."""

    def keys_of(part: int) -> Words:
        return np.asarray(whole(parts.read(part, ["sentence_keys"])["sentence_keys"]).flatten())

    return Sieve.of_new(run, name, parts, keys_of, _SENTENCES_AN_ARTICLE)


def sentences_of(articles: pa.Table, sieve: Sieve) -> pa.Table:
    """The `key` of each sentence that passes, with its article's `row_id`."""
    lists = whole(articles["sentence_keys"])
    keys = lists.flatten().to_numpy()
    passing = sieve.passing(keys)
    rows = pc.list_parent_indices(lists).to_numpy()[passing]
    return pa.table({"row_id": articles["row_id"].to_numpy()[rows], "key": keys[passing]})


class FindReused(Shuffle):
    """From the documents that `units` list to `reused`: the bytes of their shared sentences."""

    def __init__(
        self,
        units: Sequence[Unit],
        partitions: Partitions,
        parts: Parts,
        sieve: Sieve,
        reused: WorkTable,
    ) -> None:
        super().__init__("shared sentences", units, partitions)
        self._parts, self._sieve, self._reused = parts, sieve, reused

    def expand(self, begin: Any) -> Any:
        return (
            begin
            | self.create()
            | self.route(key_by_sentence, self._parts, self.partitions, self._sieve)
            | "sentences into partitions" >> beam.GroupByKey()
            | self.step(add_up_shared, self._reused)
        )


def key_by_sentence(
    parts: Parts, partitions: Partitions, sieve: Sieve, part: int, listed: pa.Table | None = None
) -> Routed:
    found = sentences_of(parts.listed(part, listed, ["sentence_keys", "row_id"]), sieve)
    return partitions.by_key(found, found["key"].to_numpy())


def add_up_shared(out: WorkTable, partition: int, sentences: pa.Table) -> None:
    sentences = sentences.take(may_repeat(sentences["key"].to_numpy()))
    holders = sentences.group_by("key", use_threads=False).aggregate(
        [("row_id", "min"), ("row_id", "max")]
    )
    shared_keys = holders.filter(pc.field("row_id_min") != pc.field("row_id_max"))["key"]
    shared = sentences.filter(pc.is_in(sentences["key"], shared_keys))
    sizes = sentence_sizes(shared["key"].to_numpy())
    out.write(partition, pa.table({"row_id": shared["row_id"], "n_bytes": sizes}))
