"""The files that hold documents and drops, in one version of a corpus or in all."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import conformed
from newsmill.transforms.base.columns.texts import Flags, columns_of, flags
from newsmill.transforms.corpus.documents import document_columns, read_columns
from newsmill.transforms.corpus.files import open_parquet
from newsmill.transforms.corpus.manifest import File, Manifest, Shard, read_stored
from newsmill.transforms.corpus.schemas import KEYS
from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.corpus.versions import stored_versions
from newsmill.transforms.work.staging import CorpusFolder

# A shard, or a file of withheld documents.
Holder = Shard | File


def are_among(column: pa.ChunkedArray, values: pa.Array) -> Flags:
    return flags(pc.is_in(column, values, skip_nulls=True))


def older_versions(root: str, current: Manifest) -> Iterator[Manifest]:
    """Newest first. Raises for one that cannot be read, as its files are then unknown."""
    numbers = reversed(stored_versions(root))
    return (read_stored(root, number) for number in numbers if number < current.version)


@dataclass(frozen=True)
class Holders:
    """Where to look for articles. What the current version has comes first."""

    folder: CorpusFolder
    columns: pa.Schema
    documents: list[Holder]
    drops: list[File]

    @classmethod
    def of_version(cls, folder: CorpusFolder, manifest: Manifest) -> Self:
        drops = manifest.tables.get(DROPPED.name, [])
        return cls(folder, document_columns(manifest), list(manifest.shards), drops)

    @classmethod
    def of_all_versions(cls, folder: CorpusFolder, current: Manifest) -> Self:
        documents: dict[str, Holder] = {}
        drops: dict[str, File] = {}
        for manifest in (current, *older_versions(folder.root, current)):
            documents |= {shard.documents.path: shard for shard in manifest.shards}
            drops |= {file.path: file for file in manifest.tables.get(DROPPED.name, [])}
            for removal in manifest.removals:
                documents |= {file.path: file for file in removal.withheld if not removal.purged}
                drops |= {file.path: file for file in filter(None, [removal.rows])}
        return cls(folder, document_columns(current), [*documents.values()], [*drops.values()])

    def read(self, holder: Holder, names: Collection[str]) -> Iterator[pa.Table]:
        """Some columns of `documents`."""
        if isinstance(holder, Shard):
            return read_columns(self.folder.root, holder, self.columns, names)
        wanted = pa.schema([column for column in self.columns if column.name in names])
        return (conformed(rows, wanted) for rows in self.folder.read_parquet(holder))

    def read_keys(self, holder: Holder, names: Sequence[str]) -> pa.Table:
        """Some keys, beside `doc_id`."""
        file = holder.keys if isinstance(holder, Shard) else holder
        with open_parquet(self.folder.checked_path(file)) as parquet:
            keys = parquet.read(["n_bytes", *names])
        keys = conformed(keys, pa.schema(map(KEYS.field, names)))
        return pa.table(
            columns_of(pa.concat_tables(self.read(holder, ["doc_id"]))) | columns_of(keys)
        )

    def read_drops(self) -> Iterator[pa.Table]:
        for file in self.drops:
            yield from (conformed(rows, DROPPED.schema) for rows in self.folder.read_parquet(file))
