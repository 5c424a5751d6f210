"""Shuffled text and metadata as Parquet.

Rows are dealt at random to as many heaps as there will be files, and each heap is then shuffled in
memory. That is a uniform shuffle of the whole, with one heap in memory at a time.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from newsmill.transforms.base import storage
from newsmill.transforms.base.batches import rebatch
from newsmill.transforms.corpus.schemas import DOCUMENTS
from newsmill.transforms.tools.export.subset import Advance, Subset
from newsmill.transforms.tools.loader.choice import seeded
from newsmill.transforms.tools.loader.selection import checked_path, damaged

_COLUMNS = [
    *("text", "doc_id", "id", "link", "lang", "feed", "published", "title", "n_chars", "n_tokens")
]
_SCHEMA = pa.schema([DOCUMENTS.field(name) for name in _COLUMNS])
_FILE_CHARS = 100_000_000
# About what the other columns add to a row, which matters where documents are short.
_LABEL_CHARS = 300
_DEAL_BYTES = 32 << 20
_READ_ROWS = 1024
_GROUP_ROWS = 2048


def write_parquet(stem: str, root: str, subset: Subset, seed: int, advance: Advance) -> None:
    chars = sum(each.n_chars for each in subset.chosen) + _LABEL_CHARS * subset.documents
    heaps = -(-chars // _FILE_CHARS)
    random, spool = seeded(seed), f"{stem}.heaps"
    options = pa.ipc.IpcWriteOptions(compression="lz4")
    with storage.create(spool) as file, pa.ipc.new_file(file, _SCHEMA, options=options) as writer:
        for table in rebatch(_rows(root, subset), _DEAL_BYTES):
            dealt = table.take(random.permutation(len(table))).combine_chunks().to_batches()[0]
            sizes = np.bincount(random.randint(heaps, size=len(table)), minlength=heaps)
            for start, stop in pairwise([0, *sizes.cumsum()]):
                writer.write_batch(dealt[start:stop])
    with storage.open_file(spool) as file:
        reader = pa.ipc.open_file(file)
        for heap in range(heaps):
            numbers = range(heap, reader.num_record_batches, heaps)
            rows = pa.concat_batches([reader.get_batch(number) for number in numbers])
            # `datasets` fails on a file without rows.
            if len(rows):
                _write_shuffled(f"{stem}-{heap:05}.parquet", rows, random)
            advance(len(rows))
    storage.remove(spool)


def _rows(root: str, subset: Subset) -> Iterator[pa.Table]:
    for chosen in subset.chosen:
        shard, start = chosen.shard, 0
        path, is_chosen = checked_path(root, shard.documents), np.zeros(shard.n_documents, np.bool_)
        is_chosen[chosen.listed_rows()] = True
        with storage.open_file(path) as file:
            try:
                stored = pq.ParquetFile(file, pre_buffer=False, page_checksum_verification=True)
                if stored.metadata.num_rows != shard.n_documents:
                    raise damaged(path)
                for batch in stored.iter_batches(_READ_ROWS, columns=_COLUMNS):
                    if len(rows := batch.filter(is_chosen[start : start + len(batch)])):
                        yield pa.table(rows).select(_COLUMNS).cast(_SCHEMA)
                    start += len(batch)
            except (pa.ArrowInvalid, OSError):
                raise damaged(path) from None


def _write_shuffled(path: str, rows: pa.RecordBatch, random: np.random.RandomState) -> None:
    order = random.permutation(len(rows))
    with (
        storage.create(path, durable=True) as file,
        pq.ParquetWriter(
            file,
            _SCHEMA,
            compression="zstd",
            use_dictionary=["lang", "feed"],
            write_statistics=False,
        ) as writer,
    ):
        for start in range(0, len(order), _GROUP_ROWS):
            writer.write_batch(rows.take(order[start : start + _GROUP_ROWS]))
