"""The SQL function behind `documents.input_ids`."""

from collections.abc import Callable
from functools import cache, lru_cache

import duckdb
import numpy as np
import numpy.typing as npt
import pyarrow as pa
from duckdb.func import PythonUDFType

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.corpus.schemas import id_type
from newsmill.transforms.errors import Damaged

# A shard's rows from a first to a last.
Span = Callable[[str, int, int], pa.Table]


def register_shard_ids(
    connection: duckdb.DuckDBPyConnection,
    root: str,
    manifest: Manifest,
    check: Callable[[str], None],
) -> None:
    """`_shard_ids(documents file, row, doc_id)` gives the ids in that row of the file's shard."""
    shards = {f"{root}/{s.documents.path}": f"{root}/{s.ids.path}" for s in manifest.shards}
    span = _fetcher(shards) if storage.is_remote(root) else _mapped_span

    def shard_ids(
        files: pa.ChunkedArray, rows: pa.ChunkedArray, doc_ids: pa.ChunkedArray
    ) -> pa.Array:
        names = files.combine_chunks().dictionary_encode()
        holders, positions = names.indices.to_numpy(), rows.to_numpy()
        for name in names.dictionary.to_pylist():
            check(shards[name])
        found = [
            _ids(span, shards[name], positions[holders == index], doc_ids.filter(holders == index))
            for index, name in enumerate(names.dictionary.to_pylist())
        ]
        if len(found) == 1:
            return found[0]
        return pa.concat_arrays(found).take(np.argsort(np.argsort(holders, kind="stable")))

    is_wide = id_type(manifest.tokenizer.vocab_size) == pa.uint32()
    connection.create_function(
        "_shard_ids",
        shard_ids,
        [duckdb.sqltype(name) for name in ("VARCHAR", "BIGINT", "VARCHAR")],
        duckdb.list_type(duckdb.sqltype("UINTEGER" if is_wide else "USMALLINT")),
        type=PythonUDFType.ARROW,
    )


def _ids(span: Span, shard: str, rows: npt.NDArray[np.int64], doc_ids: pa.ChunkedArray) -> pa.Array:
    first, last = int(rows.min()), int(rows.max())
    try:
        # Without a span, `take` would first join all of the shard's batches.
        spanned = span(shard, first, last)
    except FileNotFoundError:
        raise Damaged(shard, "is missing") from None
    if spanned.num_rows > last - first:
        found = spanned.take(rows - first)
        if found["doc_id"].equals(doc_ids.cast(pa.string())):
            return found["input_ids"].combine_chunks()
    raise Damaged(shard, "does not match its documents")


def _mapped_span(shard: str, first: int, last: int) -> pa.Table:
    """Mapped anew for each call, so that a scan of the corpus does not keep its pages."""
    with storage.map_file(shard) as file:
        return pa.ipc.open_file(file).read_all().slice(first, last - first + 1)


def _fetcher(shards: dict[str, str]) -> Span:
    """Fetches only the batches that hold the rows. They are the row groups of the documents."""
    documents = {ids: each for each, ids in shards.items()}

    @cache
    def starts(shard: str) -> npt.NDArray[np.int64]:
        import pyarrow.parquet as pq

        with storage.open_file(documents[shard]) as file:
            layout = pq.read_metadata(file)
        return np.cumsum([0, *(layout.row_group(n).num_rows for n in range(layout.num_row_groups))])

    @lru_cache(maxsize=16)
    def batch(shard: str, index: int) -> pa.RecordBatch:
        with storage.open_file(shard) as file:
            return pa.ipc.open_file(file).get_batch(index)

    def span(shard: str, first: int, last: int) -> pa.Table:
        low, high = (starts(shard).searchsorted([first, last], side="right") - 1).tolist()
        table = pa.Table.from_batches([batch(shard, index) for index in range(low, high + 1)])
        return table.slice(first - starts(shard)[low], last - first + 1)

    return span
