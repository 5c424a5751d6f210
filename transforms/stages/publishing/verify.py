"""Checking that a corpus is what its manifest says."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sentencepiece import SentencePieceProcessor

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.files import fault_of, in_threads, row_groups
from newsmill.transforms.corpus.manifest import (
    MANIFEST,
    File,
    Manifest,
    Shard,
    read_whole,
    stored_manifest,
)
from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.corpus.versions import stored_versions
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.stages.publishing.tokenizer_copies import wrong_copies
from newsmill.transforms.work.staging import CorpusFolder

# Takes the number of steps that are done, and that of all.
Tick = Callable[[int, int], None]

_SAMPLED_A_SHARD = 32


@dataclass
class Findings:
    """What is wrong with each damaged file, and how many documents were encoded again."""

    faults: dict[str, str] = field(default_factory=dict)
    encoded: int = 0


def verify(folder: CorpusFolder, manifest: Manifest, tick: Tick) -> Findings:
    found, files = Findings(), manifest.files()
    steps = len(files) + len(manifest.shards)
    for done, (file, fault) in enumerate(_hashed(folder, files)):
        tick(done, steps)
        if fault:
            found.faults[file.path] = fault

    def whole(*some: File) -> bool:
        return not any(file.path in found.faults for file in some)

    model = None
    if whole(manifest.tokenizer.model, manifest.tokenizer.vocab):
        model_bytes = storage.read_bytes(folder.published(manifest.tokenizer.model.path))
        model = SentencePieceProcessor(model_proto=model_bytes)
        for name in wrong_copies(folder, manifest):
            found.faults[name] = f"is not that of {manifest.tokenizer.model.path}"
    for done, shard in enumerate(manifest.shards, len(files)):
        tick(done, steps)
        if whole(*shard.files()):
            try:
                fault = next(_shard_faults(folder, manifest, shard, model, found), None)
            except (NewsmillError, pa.ArrowException, ValueError, KeyError) as error:
                fault = f"cannot be read with its documents and keys: {error}"
            if fault:
                found.faults[shard.ids.path] = fault
    drops = manifest.tables.get(DROPPED.name, [])
    if whole(*drops) and (fault := _count_fault(folder, manifest)):
        found.faults[MANIFEST] = fault
    return found


def older_faults(
    folder: CorpusFolder, current: Manifest
) -> Iterator[tuple[Manifest | None, dict[str, str]]]:
    """Each older version that is damaged, with the faults of the files that no newer one has.

    Only the files count that the loader, exports and SQL read. A damaged manifest gives None.
    """
    seen = {file.path for file in current.files()}
    for version in reversed(stored_versions(folder.root)):
        if version >= current.version:
            continue
        if not (older := read_whole(folder.root, stored_manifest(version))):
            yield None, {stored_manifest(version): "cannot be read"}
            continue
        read = [
            *(older.tokenizer.model, older.tokenizer.vocab),
            *(file for shard in older.shards for file in (shard.ids, shard.documents)),
            *(file for files in older.tables.values() for file in files),
        ]
        hashed = _hashed(folder, [file for file in read if file.path not in seen])
        if faults := {
            file.path: f"of version {version} {fault}" for file, fault in hashed if fault
        }:
            yield older, faults
        seen.update(file.path for file in read)


def _hashed(folder: CorpusFolder, files: list[File]) -> Iterator[tuple[File, str | None]]:
    return in_threads(lambda file: (file, fault_of(folder.published(file.path), file)), files)


def _shard_faults(
    folder: CorpusFolder,
    manifest: Manifest,
    shard: Shard,
    model: SentencePieceProcessor | None,
    found: Findings,
) -> Iterator[str]:
    sampled = np.unique(np.linspace(0, shard.n_documents - 1, _SAMPLED_A_SHARD).astype(np.int64))
    counts = np.zeros(3, np.int64)
    with storage.open_file(folder.published(shard.ids.path)) as file:
        reader = pa.ipc.open_file(file)
        if reader.schema.metadata[b"tokenizer_sha256"].decode() != manifest.tokenizer.model.sha256:
            yield "was encoded with another tokenizer"
        groups = zip(
            map(reader.get_batch, range(reader.num_record_batches)),
            row_groups(
                folder.published(shard.documents.path), ["doc_id", "n_chars", "n_tokens", "text"]
            ),
            row_groups(folder.published(shard.keys.path), ["n_bytes"]),
            strict=True,
        )
        for batch, documents, keys in groups:
            ids, texts = batch["input_ids"], documents["text"]
            pairs = [
                (batch["doc_id"], documents["doc_id"]),
                (ids.value_lengths(), documents["n_tokens"]),
                (pc.utf8_length(texts), documents["n_chars"]),
                (pc.binary_length(texts), keys["n_bytes"]),
            ]
            if not all(pc.all(pc.equal(*pair)).as_py() for pair in pairs):
                yield "does not match its documents"
            rows = sampled - counts[0]
            for row in rows[(rows >= 0) & (rows < batch.num_rows)].tolist() if model else ():
                found.encoded += 1
                if model and model.Encode(texts[row].as_py()) != ids[row].as_py():
                    yield f"has other ids for {batch['doc_id'][row]} than the tokenizer gives"
            counts += [batch.num_rows, pc.sum(documents["n_chars"]).as_py(), len(ids.flatten())]
    stated = [shard.n_documents, shard.n_chars, shard.n_tokens]
    if counts.tolist() != stated:
        yield f"has {counts.tolist()} documents, characters and tokens, not {stated}"


def _count_fault(folder: CorpusFolder, manifest: Manifest) -> str | None:
    runs = manifest.runs_since_built()
    tables = folder.read_table(manifest, DROPPED, ["run"])
    stored = manifest.n_documents, sum(table.num_rows for table in tables)
    stated = sum(run.kept for run in runs), sum(sum(run.dropped.values()) for run in runs)
    if stored != stated:
        return f"lists files with {stored} documents and drops, but its runs made {stated}"
    return None
