"""Tokenizing the kept articles into shards, each of one split and language."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms import storage
from newsmill.transforms.batches import rebatch, unit_size
from newsmill.transforms.corpus.folder import CorpusFolder
from newsmill.transforms.corpus.manifest import Shard, Tokenizer
from newsmill.transforms.corpus.schemas import DOCUMENTS, KEYS, shard_schema
from newsmill.transforms.tokenizer.encode import encode, load_model
from newsmill.transforms.work.ledger import Ledger, write_units
from newsmill.transforms.work.parts import fetch_listed
from newsmill.transforms.work.scratch import Scratch
from newsmill.transforms.work.slices import Routed, Slice

_BATCH_BYTES = 4 << 20
_FROM_PARTS = [name for name in DOCUMENTS.names + KEYS.names if name not in ("n_tokens", "run")]
# What a document weighs beside its text, so that a shard of headlines is not of millions.
_LABEL_BYTES = 256

# Units are numbered from the largest down, since the runner deals them out in turn.
_PLAN = """
WITH weighed AS (
    SELECT place, split, lang, n_bytes + {label_bytes} AS n_bytes FROM kept
), laid_out AS (
    SELECT place, split, lang,
           sum(n_bytes) OVER (PARTITION BY split, lang ORDER BY place) - n_bytes AS start,
           sum(n_bytes) OVER (PARTITION BY split, lang) AS total
    FROM weighed
), sized AS (
    SELECT *, ceil(total / ceil(total / {size}))::BIGINT AS size FROM laid_out
)
SELECT place, dense_rank() OVER (ORDER BY size DESC, split, lang, start // size) - 1 AS unit
FROM sized
"""


def plan_shards(ledger: Ledger, scratch: Scratch) -> Routed:
    [(total,)] = ledger.sql(f"SELECT sum(n_bytes + {_LABEL_BYTES}) FROM kept").fetchall()
    size = unit_size(total or 0, units=48, least=_BATCH_BYTES, most=256 << 20)
    return write_units(
        ledger, _PLAN.format(size=size, label_bytes=_LABEL_BYTES), scratch.file("shard-plan", 0)
    )


@dataclass(frozen=True)
class ShardWriter:
    folder: CorpusFolder
    tokenizer: Tokenizer
    run: int

    def write(self, number: int, unit: Slice) -> Shard:
        model = load_model(self.folder.path(self.tokenizer.model.path))

        def tokenized(batch: pa.Table) -> pa.Table:
            ids = encode(model, batch["text"])
            batch = batch.append_column("n_tokens", pc.list_value_length(ids).cast(pa.int64()))
            batch = batch.append_column("run", pa.repeat(self.run, batch.num_rows))
            return batch.append_column("input_ids", ids)

        return self.store(
            number, map(tokenized, fetch_listed(self.folder.scratch, [unit], _FROM_PARTS))
        )

    def store(self, number: int, tables: Iterable[pa.Table]) -> Shard:
        """`tables` are of one split and language, and have the columns of all three files."""
        batches = rebatch(tables, _BATCH_BYTES)
        first = next(batches)
        split, lang = first["split"][0].as_py(), first["lang"][0].as_py()
        name = f"{split}/{lang}/{self.run:05}-{number:05}"
        ids, documents, keys = (
            f"shards/{name}.arrow",
            f"documents/{name}.parquet",
            f"keys/{name}.parquet",
        )
        schema = shard_schema(self.tokenizer.vocab_size, self.tokenizer.model.sha256)
        counts: Counter[str] = Counter()
        with (
            storage.create(self.folder.path(ids), durable=True) as file,
            pa.ipc.new_file(file, schema) as shard,
            self.folder.parquet_writer(documents, DOCUMENTS) as write_documents,
            self.folder.parquet_writer(keys, KEYS) as write_keys,
        ):
            for batch in chain([first], batches):
                shard.write_table(batch.select(schema.names).cast(schema))
                write_documents(batch)
                write_keys(batch)
                counts["n_documents"] += batch.num_rows
                counts.update(
                    {name: pc.sum(batch[name]).as_py() for name in ("n_chars", "n_tokens")}
                )
        describe = self.folder.describe
        return Shard(
            split=split,
            lang=lang,
            ids=describe(ids),
            documents=describe(documents),
            keys=describe(keys),
            **counts,
        )
