"""Binding `views.sql` to the files that a manifest names."""

import glob
import tempfile
import uuid
from collections.abc import Iterable
from importlib.resources import files

import duckdb
import numpy as np
import numpy.typing as npt
import pyarrow as pa
from pydantic_core import to_json

from newsmill.transforms import storage
from newsmill.transforms.corpus.manifest import File, read_manifest
from newsmill.transforms.corpus.schemas import id_type
from newsmill.transforms.errors import NewsmillError


def open_corpus(root: str) -> duckdb.DuckDBPyConnection:
    manifest = read_manifest(root)
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            # DuckDB would otherwise spill into the current folder, which may be the corpus.
            "temp_directory": f"{tempfile.gettempdir()}/newsmill-{uuid.uuid4().hex}",
        }
    )
    shards = {f"{root}/{s.documents.path}": f"{root}/{s.ids.path}" for s in manifest.shards}
    wide = id_type(manifest.tokenizer.vocab_size) == pa.uint32()

    def shard_ids(documents_files: pa.ChunkedArray, rows: pa.ChunkedArray) -> pa.Array:
        names = documents_files.combine_chunks().dictionary_encode()
        holders, positions = names.indices.to_numpy(), rows.to_numpy()
        found = [
            _read_ids(shards[name], positions[holders == index])
            for index, name in enumerate(names.dictionary.to_pylist())
        ]
        if len(found) == 1:
            return found[0]
        return pa.concat_arrays(found).take(np.argsort(np.argsort(holders, kind="stable")))

    connection.create_function(
        "_shard_ids",
        shard_ids,
        [duckdb.sqltype("VARCHAR"), duckdb.sqltype("BIGINT")],
        duckdb.list_type(duckdb.sqltype("UINTEGER" if wide else "USMALLINT")),
        type=duckdb.func.PythonUDFType.ARROW,
    )
    connection.execute(
        files("newsmill.sql")
        .joinpath("views.sql")
        .read_text("utf-8")
        .format(
            documents=_paths(root, (shard.documents for shard in manifest.shards)),
            dropped=_paths(root, manifest.dropped),
            vocab=_paths(root, [manifest.tokenizer.vocab]),
            runs=literal(to_json(manifest.runs).decode()),
        )
    )
    return connection


def literal(text: str) -> str:
    """Text as an SQL constant, for the places where DuckDB takes no parameter."""
    return "'" + text.replace("'", "''") + "'"


def _paths(root: str, entries: Iterable[File]) -> str:
    paths = [f"{root}/{entry.path}" for entry in entries]
    for path in paths:
        if not storage.is_file(path):
            raise NewsmillError(f"The corpus is incomplete: {path} is missing.")
    return "[" + ", ".join(literal(glob.escape(path)) for path in paths) + "]"


def _read_ids(shard: str, rows: npt.NDArray[np.int64]) -> pa.Array:
    """Mapped anew for each call, so that a scan of the corpus does not keep its pages."""
    with storage.map_file(shard) as file:
        ids = pa.ipc.open_file(file).read_all()["input_ids"]
        # `take` on a chunked list would first join all chunks.
        first = int(rows.min())
        return ids.slice(first, int(rows.max()) - first + 1).take(rows - first).combine_chunks()
