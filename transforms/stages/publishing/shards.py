"""Writing one shard, which is of one split and language."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base import storage
from newsmill.transforms.base.batches import conformed, rebatch
from newsmill.transforms.base.columns.texts import columns_of
from newsmill.transforms.corpus.files import footer_sha256
from newsmill.transforms.corpus.manifest import Shard, Tokenizer
from newsmill.transforms.corpus.schemas import DOCUMENTS, KEYS, shard_schema
from newsmill.transforms.stages.tokenizer.encode import byte_pieces, encode
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.slices import Slice, read_slices
from newsmill.transforms.work.staging import CorpusFolder

_BATCH_BYTES = 4 << 20
_FROM_PARTS = [name for name in DOCUMENTS.names + KEYS.names if name != "n_tokens"]


def with_ids(model: str, articles: pa.Table) -> pa.Table:
    """The articles with `n_tokens` and `input_ids`, by the model stored at that path."""
    ids = encode(model, articles["text"])
    articles = articles.append_column("n_tokens", pc.list_value_length(ids).cast(pa.int64()))
    return articles.append_column("input_ids", ids)


def shard_rows(
    folder: CorpusFolder, shard: Shard, optional: Sequence[pa.Field]
) -> Iterator[pa.Table]:
    """A shard's batches, with the columns of all three of its files."""
    with storage.open_file(folder.checked_path(shard.ids)) as file:
        ids = pa.ipc.open_file(file)
        groups = zip(
            folder.read_parquet(shard.documents), folder.read_parquet(shard.keys), strict=True
        )
        for index, (documents, keys) in enumerate(groups):
            documents = conformed(documents, pa.schema([*DOCUMENTS, *optional]))
            keys = conformed(keys, KEYS)
            columns = [*documents.columns, *keys.columns, ids.get_batch(index)["input_ids"]]
            yield pa.table(columns, [*documents.column_names, *keys.column_names, "input_ids"])


def _with_signals(tables: Iterable[pa.Table], planned: pa.Table) -> Iterator[pa.Table]:
    """The planned articles, with the signals that the plan has in place of those that they had."""
    for table in tables:
        own, planned = planned[: len(table)], planned[len(table) :]
        late = {name: pc.coalesce(own[name], table[name]) for name in own.column_names[1:]}
        yield pa.table(columns_of(table) | late)


@dataclass(frozen=True)
class ShardWriter:
    folder: CorpusFolder
    tokenizer: Tokenizer
    run: int

    def tokenize(self, parts: Parts, number: int, unit: Slice) -> Shard:
        """Encode the articles that `unit` lists, and store them."""
        tokenized = partial(with_ids, self.folder.checked_path(self.tokenizer.model))
        optional = parts.optional_columns
        columns = [*_FROM_PARTS, *(column.name for column in optional)]
        planned = read_slices([unit])
        articles = _with_signals(parts.fetch(planned["row_id"], columns), planned)
        return self.store(number, map(tokenized, articles), optional)

    def store(self, number: int, tables: Iterable[pa.Table], optional: Sequence[pa.Field]) -> Shard:
        """Write the three files from tables that have all their columns."""
        return self.write(number, rebatch(tables, _BATCH_BYTES), optional)

    def write(
        self, number: int, batches: Iterator[pa.Table], optional: Sequence[pa.Field]
    ) -> Shard:
        """Like `store`, but each table becomes a batch as it is."""
        first = next(batches)
        split, lang = first["split"][0].as_py(), first["lang"][0].as_py()
        name = f"{split}/{lang}/{self.run:05}-{number:05}"
        ids, documents, keys = (
            f"shards/{name}.arrow",
            f"documents/{name}.parquet",
            f"keys/{name}.parquet",
        )
        schema = shard_schema(self.tokenizer.vocab_size, self.tokenizer.model.sha256)
        is_byte = byte_pieces(self.folder.path(self.tokenizer.model.path))
        counts: Counter[str] = Counter()
        with (
            storage.create(self.folder.staged(ids)) as file,
            pa.ipc.new_file(file, schema) as shard,
            self.folder.parquet_writer(
                documents, pa.schema([*DOCUMENTS, *optional])
            ) as write_documents,
            self.folder.parquet_writer(keys, KEYS) as write_keys,
        ):
            for batch in chain([first], batches):
                shard.write_table(batch.select(schema.names).cast(schema))
                write_documents(batch)
                write_keys(batch)
                counts["n_documents"] += batch.num_rows
                tokens = pc.list_flatten(batch["input_ids"]).to_numpy()
                counts["n_byte_tokens"] += int(np.count_nonzero(is_byte[tokens]))
                counts.update(
                    {name: pc.sum(batch[name]).as_py() for name in ("n_chars", "n_tokens")}
                )
        finished = self.folder.finished
        return Shard(
            run=self.run,
            split=split,
            lang=lang,
            ids=finished(ids),
            documents=finished(documents),
            keys=finished(keys),
            optional_columns={column.name: str(column.type) for column in optional},
            documents_footer=footer_sha256(self.folder.staged(documents)),
            **counts,
        )
