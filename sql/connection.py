"""A DuckDB connection with the views and functions of a corpus."""

import tempfile
import uuid

import duckdb

from newsmill.sql.pieces import register_pieces
from newsmill.sql.shard_ids import register_shard_ids
from newsmill.sql.views import parquet_files, view_definitions
from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.errors import NewsmillError


def open_corpus(root: str, manifest: Manifest) -> duckdb.DuckDBPyConnection:
    paths = [f"{root}/{file.path}" for files in parquet_files(manifest).values() for file in files]
    for path, size in zip(paths, storage.sizes(paths), strict=True):
        if size is None:
            raise NewsmillError(f"The corpus is incomplete: {path} is missing.")
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            # DuckDB would otherwise spill into the current folder, which may be the corpus.
            "temp_directory": f"{tempfile.gettempdir()}/newsmill-{uuid.uuid4().hex}",
        }
    )
    if storage.is_remote(root):
        from newsmill.sql.bucket import BucketFiles

        sizes = {f"{root}/{file.path}": file.bytes for file in manifest.files()}
        connection.register_filesystem(BucketFiles(sizes))
    register_shard_ids(connection, root, manifest)
    register_pieces(connection, root, manifest)
    connection.execute(view_definitions(manifest, f"{root}/", with_ids=True))
    return connection
