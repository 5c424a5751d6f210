"""Binding `views.sql` to the files that a manifest names."""

import glob
import tempfile
import uuid
from collections.abc import Iterable
from importlib.resources import files

import duckdb
from pydantic_core import to_json

from newsmill.sql.shard_ids import register_shard_ids
from newsmill.transforms import storage
from newsmill.transforms.corpus.manifest import File, Manifest, read_manifest
from newsmill.transforms.errors import NewsmillError


def open_corpus(root: str, manifest: Manifest | None = None) -> duckdb.DuckDBPyConnection:
    manifest = manifest or read_manifest(root)
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            # DuckDB would otherwise spill into the current folder, which may be the corpus.
            "temp_directory": f"{tempfile.gettempdir()}/newsmill-{uuid.uuid4().hex}",
        }
    )
    register_shard_ids(connection, root, manifest)
    connection.execute(
        files("newsmill.sql")
        .joinpath("views.sql")
        .read_text("utf-8")
        .format(
            documents=_paths(root, (shard.documents for shard in manifest.shards)),
            **{name: _paths(root, files) for name, files in manifest.tables.items()},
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
