"""A DuckDB connection with the views and functions of a corpus."""

import tempfile
import uuid

import duckdb

from newsmill.sql.pieces import register_pieces
from newsmill.sql.shard_ids import register_shard_ids
from newsmill.sql.views import literal, parquet_files, view_definitions
from newsmill.transforms import storage
from newsmill.transforms.corpus.manifest import Manifest, read_manifest
from newsmill.transforms.errors import NewsmillError

__all__ = ["literal", "open_corpus"]


def open_corpus(root: str, manifest: Manifest | None = None) -> duckdb.DuckDBPyConnection:
    manifest = manifest or read_manifest(root)
    for entries in parquet_files(manifest).values():
        for entry in entries:
            if not storage.is_file(path := f"{root}/{entry.path}"):
                raise NewsmillError(f"The corpus is incomplete: {path} is missing.")
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            # DuckDB would otherwise spill into the current folder, which may be the corpus.
            "temp_directory": f"{tempfile.gettempdir()}/newsmill-{uuid.uuid4().hex}",
        }
    )
    register_shard_ids(connection, root, manifest)
    register_pieces(connection, root, manifest)
    connection.execute(view_definitions(manifest, f"{root}/", with_ids=True))
    return connection
