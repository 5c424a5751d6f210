"""A version without some articles. Only the files that hold one are written anew."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import conformed
from newsmill.transforms.base.columns.texts import Flags, by_value, columns_of, whole
from newsmill.transforms.corpus.documents import read_columns
from newsmill.transforms.corpus.files import open_parquet
from newsmill.transforms.corpus.keys.origins import name_key
from newsmill.transforms.corpus.manifest import File, Manifest, Removal, Shard, Tokenizer
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.corpus.schemas import DOCUMENTS, optional_columns
from newsmill.transforms.corpus.tables import BOILERPLATE, CLEANING_SAMPLES, DROPPED, STRIPPED
from newsmill.transforms.stages.publishing.shards import ShardWriter, shard_rows
from newsmill.transforms.stages.removing.holders import are_among
from newsmill.transforms.stages.removing.phrases import are_quoting
from newsmill.transforms.work.staging import CorpusFolder

LABELS = [name for name in DROPPED.schema.names if name in DOCUMENTS.names]

VERDICTS = pa.schema(map(DROPPED.schema.field, ("doc_id", "reason", "detail", "evidence")))

_FILES_A_VERSION = 100_000


class Rewritten(NamedTuple):
    """A version without the articles, and how its drops have changed, by reason."""

    manifest: Manifest
    dropped: Counter[str]


@dataclass
class Rewriter:
    """Makes rows drops with these `verdicts`, in as many versions as it is asked to.

    `number` is that of the new version. A `purge` also erases their text, the furniture of the
    feeds and sites in `origins`, and the notes that quote one of `phrases`. A file that several
    versions share is rewritten once, and the new ones are staged.
    """

    folder: CorpusFolder
    number: int
    verdicts: pa.Table
    purge: Removal | None = None
    origins: Sequence[int] = ()
    phrases: Sequence[str] = ()
    _shards: dict[tuple[str, str], tuple[Shard | None, pa.Table]] = field(default_factory=dict)
    _files: dict[str, File] = field(default_factory=dict)
    _drop_changes: dict[str, Counter[str]] = field(default_factory=dict)
    _numbers: Iterator[int] = field(default_factory=count)

    @classmethod
    def of_removal(
        cls,
        folder: CorpusFolder,
        removal: Removal,
        doc_ids: pa.Array,
        origins: list[int],
        phrases: list[str],
    ) -> Self:
        reason, detail = (pa.repeat(x, len(doc_ids)) for x in (Reason.REMOVED.value, removal.label))
        verdicts = conformed(pa.table([doc_ids, reason, detail], VERDICTS.names[:3]), VERDICTS)
        purge = removal if removal.purged else None
        return cls(folder, removal.number, verdicts, purge, origins, phrases)

    def version(self, manifest: Manifest, *, is_older: bool) -> Rewritten:
        # Each older version numbers its own, so that a purge which carries on replaces no file.
        self._numbers = count(is_older * manifest.version * _FILES_A_VERSION)
        rewritten = [self._shard(manifest.tokenizer, shard) for shard in manifest.shards]
        taken = pa.concat_tables(labels for _, labels in rewritten)
        tables, drops = dict(manifest.tables), manifest.tables.get(DROPPED.name, [])
        tables[DROPPED.name] = [self._drops(file) for file in drops]
        dropped = Counter[str]()
        for file in drops:
            dropped.update(self._drop_changes[file.path])
        if len(taken):
            run = manifest.version if is_older else self.number
            rows = self._judged(pa.table(columns_of(taken) | {"run": [run] * len(taken)}))
            dropped.update(rows["reason"].to_pylist())
            path = self._new_path(DROPPED.name)
            tables[DROPPED.name].append(self.folder.write_parquet(path, DROPPED.schema, [rows]))
        changes = {"shards": [shard for shard, _ in rewritten if shard], "tables": tables}
        manifest = manifest.model_copy(update=changes)
        return Rewritten(self._erased(manifest) if self.purge else manifest, dropped)

    def _shard(self, tokenizer: Tokenizer, shard: Shard) -> tuple[Shard | None, pa.Table]:
        """What is left of a shard, if anything, and the labels of the documents that it lost."""
        if (key := (shard.documents.path, shard.ids.path)) not in self._shards:
            labels = pa.concat_tables(read_columns(self.folder.root, shard, DOCUMENTS, LABELS))
            taken = labels.filter(self._are_taken(labels))
            left = None if len(taken) == len(labels) else shard
            if left and len(taken):
                optional = optional_columns([shard])
                batches = shard_rows(self.folder, shard, optional)
                kept = filter(len, (rows.filter(~self._are_taken(rows)) for rows in batches))
                writer = ShardWriter(self.folder, tokenizer, self.number)
                left = writer.write(next(self._numbers), kept, optional)
                # Whether it is merged with other nights' goes by its run.
                left.run = shard.run
            self._shards[key] = left, taken
        return self._shards[key]

    def _drops(self, file: File) -> File:
        changes = self._drop_changes.setdefault(file.path, Counter())

        def relabelled(drops: pa.Table) -> pa.Table:
            drops, are_taken = self._unquoted(drops), self._are_taken(drops)
            changes.subtract(drops["reason"].filter(are_taken).to_pylist())
            taken = self._judged(drops.filter(are_taken))
            changes.update(taken["reason"].to_pylist())
            return pa.concat_tables([drops.filter(~are_taken), taken])

        return self._rewritten(file, self._are_concerned, relabelled)

    def _unquoted(self, drops: pa.Table) -> pa.Table:
        columns = columns_of(drops := conformed(drops, DROPPED.schema))
        evidence = pc.if_else(are_quoting(drops, self.phrases), None, columns["evidence"])
        return pa.table(columns | {"evidence": evidence})

    def _judged(self, rows: pa.Table) -> pa.Table:
        verdicts = self.verdicts.take(pc.index_in(rows["doc_id"], whole(self.verdicts["doc_id"])))
        return conformed(pa.table(columns_of(rows) | columns_of(verdicts)), DROPPED.schema)

    def _erased(self, manifest: Manifest) -> Manifest:
        tables = dict(manifest.tables)
        for name in tables.keys() & {STRIPPED.name, CLEANING_SAMPLES.name}:
            tables[name] = [self._without(self._are_concerned, file) for file in tables[name]]
        for name in tables.keys() & {BOILERPLATE.name}:
            tables[name] = [self._without(self._are_its_furniture, file) for file in tables[name]]
        removals = [each if each.purged else self._earlier(each) for each in manifest.removals]
        return manifest.model_copy(update={"tables": tables, "removals": removals})

    def _earlier(self, removal: Removal) -> Removal:
        """A removal that can be undone, which no longer withholds or names these articles."""
        changes: dict[str, object] = {
            "rows": removal.rows and self._without(self._are_concerned, removal.rows),
            "withheld": [self._without(self._are_taken, file) for file in removal.withheld],
        }
        if any(each in (removal.where or "").replace("''", "'") for each in self.phrases):
            changes |= {"where": None, "stands": False}
        return removal.model_copy(update=changes)

    def _without(self, are_gone: Callable[[pa.Table], Flags], file: File) -> File:
        return self._rewritten(file, are_gone, lambda rows: rows.filter(~are_gone(rows)))

    def _rewritten(
        self,
        file: File,
        concerns: Callable[[pa.Table], Flags],
        change: Callable[[pa.Table], pa.Table],
    ) -> File:
        """The file with each row group changed, if some row `concerns` the removal."""
        if file.path not in self._files:
            new = file
            if any(concerns(rows).any() for rows in self.folder.read_parquet(file)):
                with open_parquet(self.folder.path(file.path)) as parquet:
                    schema = change(parquet.schema_arrow.empty_table()).schema
                tables = filter(len, map(change, self.folder.read_parquet(file)))
                path = self._new_path(file.path.split("/")[0])
                new = self.folder.write_parquet(path, schema, tables)
            self._files[file.path] = new
        return self._files[file.path]

    def _are_its_furniture(self, entries: pa.Table) -> Flags:
        entries = conformed(entries, BOILERPLATE.schema)
        names = (entries["feed"], pc.coalesce(entries["site"], entries["feed"]))
        feeds, sites = (by_value(name_key, whole(each), pa.uint64()) for each in names)
        origins = pa.array(self.origins, pa.uint64())
        are_orphans = are_among(feeds, origins) & are_among(sites, origins)
        return are_orphans | are_quoting(entries, self.phrases)

    def _are_concerned(self, rows: pa.Table) -> Flags:
        return self._are_taken(rows) | are_quoting(rows, self.phrases)

    def _are_taken(self, rows: pa.Table) -> Flags:
        return are_among(rows["doc_id"], whole(self.verdicts["doc_id"]))

    def _new_path(self, folder: str) -> str:
        return f"{folder}/{self.number:05}-{next(self._numbers):05}.parquet"
