"""Corpora of made-up ids, of any shape, written without a run."""

import io
from datetime import datetime
from functools import cache

import numpy as np
import pyarrow as pa
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from newsmill.transforms.base import storage
from newsmill.transforms.corpus import manifest as stored
from newsmill.transforms.corpus.schemas import DOCUMENTS, KEYS, VOCAB, shard_schema
from newsmill.transforms.corpus.tables import TABLES
from newsmill.transforms.stages.tokenizer.vocab import vocab_table
from newsmill.transforms.work.staging import CorpusFolder

EOS = 2
FIRST_ORDINARY_ID = 3


@cache
def _model(eos_id):
    written = io.BytesIO()
    SentencePieceTrainer.Train(
        sentence_iterator=iter(["made up"]),
        model_writer=written,
        model_type="char",
        eos_id=eos_id,
        minloglevel=2,
    )
    return written.getvalue()


class _Unstaged(CorpusFolder):
    def staged(self, relative):
        return self.published(relative)


class MadeUpCorpus:
    """Each document begins with an id of its own, which is also its `doc_id`."""

    def __init__(self, root, vocab_size=60_000, eos_id=EOS):
        self.root, self._folder = root, _Unstaged(str(root))
        self.shards, self.runs, self.documents, self.shard_of = [], [], {}, {}
        self._random = np.random.RandomState(0)
        model = self._folder.write("tokenizer/made-up.model", _model(eos_id))
        pieces = vocab_table(SentencePieceProcessor(model_proto=_model(eos_id)))
        vocab = self._folder.write_parquet("tokenizer/made-up.parquet", VOCAB, [pieces])
        self._tokenizer = stored.Tokenizer(
            run=1,
            name="made-up",
            vocab_size=vocab_size,
            other_files=[],
            **dict.fromkeys(("model", "comparison", "sample"), model),
            vocab=vocab,
        )
        self._tables = {
            name: [self._folder.write_parquet(f"tables/{name}.parquet", schema, [])]
            for name, schema in TABLES
        }

    def add(self, lang, count, *, split="train", longest=40):
        size, run = self._tokenizer.vocab_size, len(self.runs) + 1
        first = FIRST_ORDINARY_ID + len(self.documents)
        name = f"{split}/{lang}/{run:05}-{first:05}"
        lists = [
            (key, *self._random.randint(FIRST_ORDINARY_ID, size, extra).tolist())
            for key, extra in enumerate(self._random.randint(longest, size=count), first)
        ]
        rows = [
            {"doc_id": str(ids[0]), "lang": lang, "split": split, "run": run, "text": str(ids)}
            | {"n_chars": len(str(ids)), "n_tokens": len(ids), "input_ids": ids}
            for ids in lists
        ]
        schema = shard_schema(size, self._tokenizer.model.sha256)
        with (
            storage.create(self._folder.path(f"shards/{name}.arrow")) as file,
            pa.ipc.new_file(file, schema) as writer,
        ):
            writer.write_table(pa.Table.from_pylist(rows, schema), max_chunksize=97)
        shard = stored.Shard(
            run=run,
            n_byte_tokens=0,
            split=split,
            lang=lang,
            n_documents=count,
            n_chars=sum(row["n_chars"] for row in rows),
            n_tokens=sum(map(len, lists)),
            ids=self._folder.finished(f"shards/{name}.arrow"),
            keys=self._folder.write_parquet(f"keys/{name}.parquet", KEYS, []),
            documents=self._folder.write_parquet(
                f"documents/{name}.parquet", DOCUMENTS, [pa.Table.from_pylist(rows, DOCUMENTS)]
            ),
        )
        self.shards.append(shard)
        self.documents |= {ids[0]: ids for ids in lists}
        self.shard_of |= {ids[0]: shard for ids in lists}
        return self

    def publish(self, kind=None):
        when = datetime(2026, 1, len(self.runs) + 1)
        self.runs.append(
            stored.RunRecord(
                run=len(self.runs) + 1,
                kind=kind or ("add" if self.runs else "first"),
                started=when,
                finished=when,
                newsmill_version="0",
                settings={},
                sources=[],
                rows_in=0,
                kept=0,
                dropped={},
                seconds={},
                warnings=[],
            )
        )
        manifest = stored.Manifest(
            versions=stored.Versions(format=stored.FORMAT_VERSION, cleaning=1, hashes=1),
            tokenizer=self._tokenizer,
            shards=self.shards,
            tables=self._tables,
            runs=self.runs,
        )
        self._folder.write(stored.stored_manifest(manifest.version), stored.packed(manifest))
        self._folder.write(stored.MANIFEST, manifest.model_dump_json().encode())
        return self

    def held(self, split="train", lang=None):
        """The documents that the current version holds, sorted."""
        paths = {s.ids.path for s in self.shards if s.split == split and lang in (None, s.lang)}
        return [ids for key, ids in self.documents.items() if self.shard_of[key].ids.path in paths]


def split_at(ids, eos_id=EOS):
    """The documents in a stream, which must end with an EOS."""
    assert ids[-1] == eos_id
    ends = np.flatnonzero(ids == eos_id)
    return [tuple(each[:-1].tolist()) for each in np.split(ids, ends[:-1] + 1)]
