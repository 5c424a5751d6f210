"""Making the damaged files of a version again, from its whole ones."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base import storage
from newsmill.transforms.base.batches import conformed
from newsmill.transforms.base.columns.texts import columns_of
from newsmill.transforms.corpus.files import fault_of, row_groups
from newsmill.transforms.corpus.manifest import File, Manifest, Shard, Tokenizer
from newsmill.transforms.corpus.schemas import DOCUMENTS, optional_columns
from newsmill.transforms.corpus.versions import whole_versions
from newsmill.transforms.errors import Damaged
from newsmill.transforms.stages.publishing.new_keys import readable_raw_keys, with_new_keys
from newsmill.transforms.stages.publishing.shards import ShardWriter, with_ids
from newsmill.transforms.stages.publishing.tokenizer_copies import MODEL_COPY
from newsmill.transforms.stages.tokenizer.candidates import store_vocab
from newsmill.transforms.work.staging import CorpusFolder

_WITHOUT_RAW_KEYS = (
    "; its hashes of the raw articles are lost, so until a rebuild only the clean text finds copies"
)


@dataclass
class Mender:
    """Mends the files in `faults`, and moves each from there to `mended`, which says how.

    A file that comes out with its published checksum is put back in its place. Any other is staged
    under a name of version `run`, or with `only_exactly` counts as not mended.
    """

    folder: CorpusFolder
    run: int
    faults: dict[str, str]
    only_exactly: bool = False
    mended: dict[str, str] = field(default_factory=dict)
    _numbers: Iterator[int] = field(default_factory=count)

    def mend(self, manifest: Manifest) -> Manifest:
        """The manifest with the staged files for those that they replace."""
        if self.faults:
            # An interrupted run must not carry on from damaged files, nor from what is staged here.
            storage.remove(self.folder.work.fingerprint)
        for file in manifest.files():
            # A run that was killed while it published may have left the file in the work folder.
            for copy in (self.folder.published(MODEL_COPY), self.folder.staged(file.path)):
                if file.path in self.faults and not fault_of(copy, file):
                    self._put_back(file, copy, f"restored from {copy}")
        tokenizer = self._tokenizer(manifest.tokenizer)
        shards = [self._shard(manifest, shard) for shard in manifest.shards]
        return manifest.model_copy(update={"tokenizer": tokenizer, "shards": shards})

    def _tokenizer(self, tokenizer: Tokenizer) -> Tokenizer:
        with suppress(Damaged):
            if tokenizer.vocab.path in self.faults:
                made = store_vocab(self.folder, tokenizer.model, self.run)
                if self._replaces(tokenizer.vocab, made, "made again from the model"):
                    return tokenizer.model_copy(update={"vocab": made})
        return tokenizer

    def _shard(self, manifest: Manifest, shard: Shard) -> Shard:
        """Each step needs the files of those before it, and raises `Damaged` without them."""
        with suppress(Damaged):
            if shard.documents.path in self.faults:
                made = self._documents_of_other_versions(manifest, shard)
                if made.sha256 == shard.documents.sha256:
                    self._replaces(shard.documents, made, "made again from another version")
            if shard.keys.path in self.faults:
                lacking = "" if readable_raw_keys(self.folder, shard) else _WITHOUT_RAW_KEYS
                new = with_new_keys(self.folder, self.run, next(self._numbers), shard)
                if self._replaces(shard.keys, new.keys, f"made again from the text{lacking}"):
                    shard = new
            if shard.ids.path in self.faults:
                new = self._encoded_again(manifest.tokenizer, shard)
                if self._replaces(shard.ids, new.ids, "encoded again from the text"):
                    return new
                for file in new.files():
                    storage.remove(self.folder.staged(file.path))
        return shard

    def _encoded_again(self, tokenizer: Tokenizer, shard: Shard) -> Shard:
        folder, model = self.folder, self.folder.checked_path(tokenizer.model)
        groups = zip(
            folder.read_parquet(shard.documents), folder.read_parquet(shard.keys), strict=True
        )
        articles = (
            pa.table(columns_of(documents) | columns_of(keys)) for documents, keys in groups
        )
        batches = (with_ids(model, each.drop_columns("n_tokens")) for each in articles)
        writer = ShardWriter(folder, tokenizer, self.run)
        return writer.write(next(self._numbers), batches, optional_columns([shard]))

    def _documents_of_other_versions(self, manifest: Manifest, shard: Shard) -> File:
        """A shard's documents, gathered from files that a merge or a retraining has superseded.

        The ids give their order. Only the checksum of the result says whether it is right.
        """
        schema = pa.schema([*DOCUMENTS, *optional_columns([shard])])
        with storage.open_file(self.folder.checked_path(shard.ids)) as file:
            batches = pa.ipc.open_file(file).read_all().drop_columns("input_ids")
        found = [schema.empty_table()]
        for path in _other_documents(self.folder.root, manifest, shard):
            with suppress(Damaged):
                for table in row_groups(self.folder.published(path)):
                    wanted = table.filter(pc.is_in(table["doc_id"], batches["doc_id"]))
                    found.append(conformed(wanted, schema))
        rows = pa.concat_tables(found)
        groups = (
            rows.take(pc.index_in(batch["doc_id"], rows["doc_id"]))
            .drop_columns("n_tokens")
            .append_column("n_tokens", batch["n_tokens"])
            for batch in batches.to_batches()
        )
        return self.folder.write_parquet(f"documents/{self.run:05}-gathered", schema, groups)

    def _replaces(self, old: File, made: File, how: str) -> bool:
        """Settle a file that was made again. Returns whether it needs a new entry."""
        if made.sha256 == old.sha256:
            self._put_back(old, self.folder.staged(made.path), how)
            return False
        if not self.only_exactly:
            self.mended[old.path] = f"{self.faults.pop(old.path)}: {how}, as {made.path}"
        return not self.only_exactly

    def _put_back(self, file: File, copy: str, how: str) -> None:
        with (
            storage.open_file(copy) as source,
            storage.create(self.folder.published(file.path), durable=True) as target,
        ):
            target.upload(source)
        self.mended[file.path] = f"{self.faults.pop(file.path)}: {how}"


def _other_documents(root: str, manifest: Manifest, shard: Shard) -> list[str]:
    """The files of this split and language that only other versions have, newest first."""
    own = {each.documents.path for each in manifest.shards}
    paths = (
        other.documents.path
        for version in whole_versions(root)
        for other in version.shards
        if (other.split, other.lang) == (shard.split, shard.lang)
    )
    return [path for path in dict.fromkeys(paths) if path not in own]
