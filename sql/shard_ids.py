"""The SQL function behind `documents.input_ids`."""

import duckdb
import numpy as np
import numpy.typing as npt
import pyarrow as pa
from duckdb.func import PythonUDFType

from newsmill.transforms import storage
from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.corpus.schemas import id_type
from newsmill.transforms.errors import NewsmillError


def register_shard_ids(
    connection: duckdb.DuckDBPyConnection, root: str, manifest: Manifest
) -> None:
    """`_shard_ids(documents file, row, doc_id)` gives the ids in that row of the file's shard."""
    shards = {f"{root}/{s.documents.path}": f"{root}/{s.ids.path}" for s in manifest.shards}

    def shard_ids(
        files: pa.ChunkedArray, rows: pa.ChunkedArray, doc_ids: pa.ChunkedArray
    ) -> pa.Array:
        names = files.combine_chunks().dictionary_encode()
        holders, positions = names.indices.to_numpy(), rows.to_numpy()
        found = [
            _read_ids(shards[name], positions[holders == index], doc_ids.filter(holders == index))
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


def _read_ids(shard: str, rows: npt.NDArray[np.int64], doc_ids: pa.ChunkedArray) -> pa.Array:
    """Mapped anew for each call, so that a scan of the corpus does not keep its pages."""
    if not storage.is_file(shard):
        raise NewsmillError(f"The corpus is incomplete: {shard} is missing.")
    first, last = int(rows.min()), int(rows.max())
    with storage.map_file(shard) as file:
        # Without the slice, `take` would first join all of the shard's batches.
        span = pa.ipc.open_file(file).read_all().slice(first, last - first + 1)
        if span.num_rows > last - first:
            found = span.take(rows - first)
            if found["doc_id"].equals(doc_ids.cast(pa.string())):
                return found["input_ids"].combine_chunks()
    raise NewsmillError(f"The corpus is damaged: {shard} does not match its documents.")
