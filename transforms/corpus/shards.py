"""Tokenizing the kept articles into shards, each of one split and language."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms import storage
from newsmill.transforms.batches import rebatch, unit_size
from newsmill.transforms.corpus.folder import CorpusFolder
from newsmill.transforms.corpus.manifest import Shard, Tokenizer
from newsmill.transforms.corpus.schemas import DOCUMENTS, shard_schema
from newsmill.transforms.tokenizer.encode import encode, load_model
from newsmill.transforms.work.ledger import Ledger, write_units
from newsmill.transforms.work.parts import fetch_listed
from newsmill.transforms.work.scratch import Scratch
from newsmill.transforms.work.slices import Routed, Slice

_BATCH_BYTES = 4 << 20
_FROM_PARTS = [name for name in DOCUMENTS.names if name not in ("n_tokens", "run")]

# Units are numbered from the largest down, since the runner deals them out in turn.
_PLAN = """
WITH laid_out AS (
    SELECT place, split, lang,
           sum(n_bytes) OVER (PARTITION BY split, lang ORDER BY place) - n_bytes AS start,
           sum(n_bytes) OVER (PARTITION BY split, lang) AS total
    FROM kept
), sized AS (
    SELECT *, ceil(total / ceil(total / {size}))::BIGINT AS size FROM laid_out
)
SELECT place, dense_rank() OVER (ORDER BY size DESC, split, lang, start // size) - 1 AS unit
FROM sized
"""


def plan_shards(ledger: Ledger, scratch: Scratch, text_bytes: int) -> Routed:
    size = unit_size(text_bytes, units=48, least=_BATCH_BYTES, most=256 << 20)
    return write_units(ledger, _PLAN.format(size=size), scratch.file("shard-plan", 0))


@dataclass(frozen=True)
class ShardWriter:
    folder: CorpusFolder
    tokenizer: Tokenizer
    run: int

    def write(self, number: int, unit: Slice) -> Shard:
        batches = rebatch(fetch_listed(self.folder.scratch, [unit], _FROM_PARTS), _BATCH_BYTES)
        first = next(batches)
        split, lang = first["split"][0].as_py(), first["lang"][0].as_py()
        name = f"{split}/{lang}/{self.run:05}-{number:05}"
        model = load_model(self.folder.path(self.tokenizer.model.path))
        schema = shard_schema(self.tokenizer.vocab_size, self.tokenizer.model.sha256)
        counts = dict.fromkeys(("n_documents", "n_chars", "n_tokens"), 0)

        def tokenized(shard: pa.RecordBatchFileWriter) -> Iterator[pa.Table]:
            for batch in chain([first], batches):
                ids = encode(model, batch["text"])
                lengths = pc.list_value_length(ids).cast(pa.int64())
                shard.write_table(pa.table([batch["doc_id"], lengths, ids], schema=schema))
                counts["n_documents"] += batch.num_rows
                counts["n_chars"] += pc.sum(batch["n_chars"]).as_py()
                counts["n_tokens"] += len(ids.values)
                runs = pa.repeat(self.run, batch.num_rows)
                yield batch.append_column("n_tokens", lengths).append_column("run", runs)

        with (
            storage.create(self.folder.path(f"shards/{name}.arrow"), durable=True) as file,
            pa.ipc.new_file(file, schema) as shard,
        ):
            documents = self.folder.write_parquet(
                f"documents/{name}.parquet", DOCUMENTS, tokenized(shard)
            )
        ids_file = self.folder.describe(f"shards/{name}.arrow")
        return Shard(split=split, lang=lang, ids=ids_file, documents=documents, **counts)
