"""Undoing a removal."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import conformed
from newsmill.transforms.base.columns.texts import Flags, columns_of, flags, whole
from newsmill.transforms.corpus.documents import checked_condition, document_columns
from newsmill.transforms.corpus.files import check_sizes
from newsmill.transforms.corpus.manifest import File, Manifest, Removal, Shard
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.corpus.schemas import optional_columns
from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.benchmarks.verdicts import Screen
from newsmill.transforms.stages.benchmarks.wanted import stored_benchmarks
from newsmill.transforms.stages.publishing.amend import amended
from newsmill.transforms.stages.publishing.publish import WriteDerived, publish
from newsmill.transforms.stages.publishing.shards import ShardWriter, with_ids
from newsmill.transforms.stages.removing.holders import are_among
from newsmill.transforms.text.privacy.masks import find_values
from newsmill.transforms.work.resume import discard
from newsmill.transforms.work.staging import CorpusFolder


@dataclass(frozen=True)
class Restorer:
    """Puts back the documents of a removal, and makes its copies the drops that they were.

    The rows that it has kept out of later runs are forgotten, so the next run takes them in. So are
    the documents that a benchmark or a mask, which came since, would drop or change.
    """

    folder: CorpusFolder
    base: Manifest
    removal: Removal

    @classmethod
    def checked(cls, folder: CorpusFolder, base: Manifest, number: int) -> "Restorer":
        check_sizes(folder.root, base.files())
        removals = {each.number: each for each in base.removals}
        if number not in removals:
            known = ", ".join(map(str, removals)) or "none"
            raise InputError(f"There is no removal {number}. Those in force are: {known}.")
        if removals[number].purged:
            raise InputError(f"Removal {number} was a purge, and cannot be undone.")
        restorer = cls(folder, base, removals.pop(number))
        for other in removals.values():
            restorer._check_allowed_by(other)
        return restorer

    def restore(self, write_derived: WriteDerived) -> Manifest:
        """Publish the version that has them again. The caller has locked the folder."""
        discard(self.folder.work)
        base, run = self.base, self.base.version + 1
        made = (self._shard(run, *each) for each in enumerate(self.removal.withheld))
        shards = sorted([*base.shards, *filter(None, made)], key=lambda shard: shard.ids.path)
        drops, dropped = self._drops(run)
        changes = {
            "shards": shards,
            "tables": base.tables | {DROPPED.name: drops},
            "removals": [each for each in base.removals if each != self.removal],
        }
        manifest = amended(
            base, base.model_copy(update=changes), "restore", run, dropped, self._notes()
        )
        publish(self.folder, manifest, write_derived)
        return manifest

    def _check_allowed_by(self, other: Removal) -> None:
        if not (other.where and other.stands):
            return
        condition = checked_condition(self.folder.root, self.base, other.where, other.label)
        for rows in (
            each for file in self.removal.withheld for each in self.folder.read_parquet(file)
        ):
            if condition.holds(conformed(rows, document_columns(self.base))).any():
                raise InputError(
                    f"Some of its documents meet the condition of {other.label}. Undo that first."
                )

    def _shard(self, run: int, number: int, file: File) -> Shard | None:
        """The withheld documents of one shard, encoded anew, as the tokenizer may be another."""
        model = self.folder.checked_path(self.base.tokenizer.model)
        fit = (
            x.filter(~are_among(x["doc_id"], self._unfit)) for x in self.folder.read_parquet(file)
        )
        batches = (
            with_ids(model, self._since_built(rows).drop_columns("n_tokens"))
            for rows in filter(len, fit)
        )
        if not (first := next(batches, None)):
            return None
        writer = ShardWriter(self.folder, self.base.tokenizer, run)
        return writer.write(number, chain([first], batches), optional_columns(self.base.shards))

    @cached_property
    def _unfit(self) -> pa.Array:
        """The `doc_id`s of the documents that hold a benchmark's item, or a value to mask."""
        screen, found = Screen.of(stored_benchmarks(self.folder, self.base)), []
        for file in self.removal.withheld:
            for rows in self.folder.read_parquet(file, ["doc_id", "split", "text"]):
                with_values = find_values(whole(rows["text"]), self.base.masked_kinds)
                found += [rows["doc_id"][row].as_py() for row in with_values]
                if screen:
                    found += (
                        rows["doc_id"].filter(screen.judged(rows)["reason"].is_valid()).to_pylist()
                    )
        return pa.array(sorted(set(found)), pa.string())

    def _drops(self, run: int) -> tuple[list[File], Counter[str]]:
        """The files of `dropped`, and how its counts have changed."""
        files = self.base.tables.get(DROPPED.name, [])
        others = [
            each for each in files if not any(self._are_its(r).any() for r in self._read(each))
        ]
        changes: Counter[str] = Counter()

        def rewritten() -> Iterator[pa.Table]:
            its = [DROPPED.schema.empty_table()]
            for drops in (
                rows for file in files if file not in others for rows in self._read(file)
            ):
                its.append(drops.filter(self._are_its(drops)))
                yield drops.filter(~self._are_its(drops))
            doc_ids = whole(pa.concat_tables(its)["doc_id"])
            changes[Reason.REMOVED.value] -= len(doc_ids)
            for rows in self._read(self.removal.rows) if self.removal.rows else ():
                rows = rows.filter(
                    flags(rows["reason"].is_valid()) & are_among(rows["doc_id"], doc_ids)
                )
                rows = rows.filter(~are_among(rows["duplicate_of"], self._unfit))
                changes.update(rows["reason"].to_pylist())
                yield self._since_built(rows)

        path = f"{DROPPED.name}/{run:05}.parquet"
        return [*others, self.folder.write_parquet(path, DROPPED.schema, rewritten())], changes

    def _notes(self) -> list[str]:
        notes, base = [f"Undone: {self.removal.label}."], self.base
        later = {run.kind for run in base.runs if run.run > self.removal.number}
        if len(self._unfit):
            notes.append(
                f"Of its documents, {len(self._unfit):,} are not put back, as they hold personal "
                "data or a benchmark's item. The next run judges them anew."
            )
        if "rebuild" in later:
            notes.append("Its documents have missed the cleaning and filters of the last rebuild.")
        if later & {"rebuild", "remeasure"}:
            notes.append("They may lack newer signals, until newsmill run --remeasure.")
        return notes

    def _read(self, file: File) -> Iterator[pa.Table]:
        return (conformed(rows, DROPPED.schema) for rows in self.folder.read_parquet(file))

    def _are_its(self, drops: pa.Table) -> Flags:
        is_removed = flags(pc.equal(drops["reason"], Reason.REMOVED))
        return is_removed & flags(pc.equal(drops["detail"], self.removal.label))

    def _since_built(self, rows: pa.Table) -> pa.Table:
        """The rows with a `run` that this version counts."""
        runs = pc.max_element_wise(rows["run"], self.base.runs_since_built()[0].run)
        return pa.table(columns_of(rows) | {"run": runs})
