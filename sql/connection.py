"""A DuckDB connection with the views and functions of a corpus."""

import tempfile
import uuid

import duckdb

from newsmill.sql.file_checks import register_file_checks
from newsmill.sql.pieces import register_pieces
from newsmill.sql.shard_ids import register_shard_ids
from newsmill.sql.views import parquet_files, view_definitions
from newsmill.transforms.base import storage
from newsmill.transforms.corpus.files import check_hashes, check_sizes
from newsmill.transforms.corpus.manifest import Manifest


def open_corpus(root: str, manifest: Manifest) -> duckdb.DuckDBPyConnection:
    files = [file for each in parquet_files(manifest).values() for file in each]
    check_sizes(root, files)
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            # DuckDB would otherwise spill into the current folder, which may be the corpus.
            "temp_directory": f"{tempfile.gettempdir()}/newsmill-{uuid.uuid4().hex}",
        }
    )
    let_read(connection, root, manifest)
    register_shard_ids(connection, root, manifest, register_file_checks(connection, root, manifest))
    register_pieces(connection, root, manifest)
    try:
        connection.execute(view_definitions(manifest, f"{root}/", with_python=True))
    except duckdb.Error:
        # Defining a view reads a footer, and DuckDB's words for a damaged one name no cause.
        check_hashes(root, files)
        raise
    return connection


def let_read(connection: duckdb.DuckDBPyConnection, root: str, manifest: Manifest) -> None:
    """Give DuckDB access to a version's files, if they are in a bucket."""
    if storage.is_remote(root):
        from newsmill.sql.bucket import BucketFiles

        sizes = {f"{root}/{file.path}": file.bytes for file in manifest.files()}
        connection.register_filesystem(BucketFiles(sizes))
