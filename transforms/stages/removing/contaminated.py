"""Changing the benchmarks of a published corpus, and taking out the documents that hold an item."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import conformed
from newsmill.transforms.base.columns.texts import columns_of, whole
from newsmill.transforms.corpus.files import in_threads
from newsmill.transforms.corpus.manifest import Manifest, Shard
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.corpus.schemas import DOCUMENTS
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.benchmarks.verdicts import Screen
from newsmill.transforms.stages.benchmarks.wanted import Wanted
from newsmill.transforms.stages.publishing.amend import amended
from newsmill.transforms.stages.publishing.publish import WriteDerived, publish
from newsmill.transforms.stages.publishing.verify import Tick
from newsmill.transforms.stages.removing.holders import Holders, are_among
from newsmill.transforms.stages.removing.rewrite import VERDICTS, Rewriter
from newsmill.transforms.work.resume import discard

_LABELS = ("id", "link", "lang", "feed", "n_tokens")
_FOUND = pa.schema([*VERDICTS, *map(DOCUMENTS.field, _LABELS)])


@dataclass(frozen=True)
class Decontamination:
    """A planned change of benchmarks. It takes `documents` and their `copies`."""

    holders: Holders
    base: Manifest
    wanted: Sequence[Wanted]
    documents: pa.Table
    copies: pa.Table

    @classmethod
    def planned(
        cls, holders: Holders, base: Manifest, wanted: Sequence[Wanted], tick: Tick
    ) -> Self:
        """Search the documents for the items that are new. It writes nothing."""
        found, train = [_FOUND.empty_table()], [x for x in base.shards if x.split == "train"]
        if screen := Screen.of([each for each in wanted if each.is_new]):
            for done, rows in enumerate(in_threads(partial(_found_in, holders, screen), train), 1):
                found.append(rows)
                tick(done, len(train))
        documents = pa.concat_tables(found).sort_by("doc_id")
        if len(documents) and len(documents) == sum(shard.n_documents for shard in train):
            raise InputError("Every document of train holds an item. Nothing was taken out.")
        return cls(holders, base, wanted, documents, _copies_of(holders, documents))

    @property
    def forgotten(self) -> list[str]:
        names = {each.name for each in self.wanted}
        return [each.name for each in self.base.benchmarks if each.name not in names]

    def publish(self, write_derived: WriteDerived) -> Manifest:
        """Publish the version without them. The caller has locked the folder."""
        folder, version = self.holders.folder, self.base.version + 1
        # An interrupted run's work is of no use on another version.
        discard(folder.work)
        verdicts = pa.concat_tables([conformed(self.documents, VERDICTS), self.copies])
        changed, dropped = Rewriter(folder, version, verdicts).version(self.base, is_older=False)
        changed.benchmarks = [each.staged(folder, version) for each in self.wanted]
        manifest = amended(self.base, changed, "benchmarks", version, dropped)
        publish(folder, manifest, write_derived)
        return manifest


def _copies_of(holders: Holders, found: pa.Table) -> pa.Table:
    """The verdicts for the drops that gave way to these documents, which have theirs."""
    doc_ids, copies = whole(found["doc_id"]), [VERDICTS.empty_table()]
    for drops in holders.read_drops():
        is_copy = are_among(drops["duplicate_of"], doc_ids)
        drops = drops.filter(is_copy).filter(pc.field("reason") != Reason.REMOVED.value)
        own = columns_of(found.take(pc.index_in(drops["duplicate_of"], doc_ids)))
        evidence = pc.binary_join_element_wise("A copy of a document with", own["evidence"], " ")
        copies.append(
            conformed(pa.table(own | {"doc_id": drops["doc_id"], "evidence": evidence}), VERDICTS)
        )
    return pa.concat_tables(copies)


def _found_in(holders: Holders, screen: Screen, shard: Shard) -> pa.Table:
    judged = map(screen.judged, holders.read(shard, ["doc_id", *_LABELS, "split", "text"]))
    return pa.concat_tables(conformed(x.filter(x["reason"].is_valid()), _FOUND) for x in judged)
