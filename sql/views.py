"""Binding `views.sql` to the files that a manifest names."""

import glob
from collections.abc import Iterable
from importlib.resources import files

from pydantic_core import to_json

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import File, Manifest

VIEWS = "views.sql"

# The ids lie in Arrow shards, row for row beside the Parquet files. A function fetches them, not a
# join, so that a query that does not name input_ids never opens a shard.
_INPUT_IDS = "_shard_ids(filename, file_row_number::BIGINT, doc_id) AS input_ids, "
_HEAD = """\
-- The views of version {version} of this corpus, for any DuckDB client. Each run writes this anew.
-- In this folder, run: duckdb -init views.sql

"""


def write_views(root: str, manifest: Manifest) -> None:
    """The views for a client without Python. Paths are relative, so the folder can be moved."""
    text = _HEAD.format(version=manifest.version) + view_definitions(manifest, "", with_ids=False)
    storage.write_bytes(f"{root}/{VIEWS}", text.encode(), durable=True)


def view_definitions(manifest: Manifest, prefix: str, *, with_ids: bool) -> str:
    paths = {
        name: _list(literal(glob.escape(prefix + entry.path)) for entry in entries)
        for name, entries in parquet_files(manifest).items()
    }
    shards = _list(
        f"({literal(prefix + shard.ids.path)}, {literal(shard.split)}, {literal(shard.lang)}, "
        f"{shard.n_documents}, {shard.n_tokens})"
        for shard in manifest.shards
    )
    runs = _list(literal(to_json(run).decode()) for run in manifest.runs)
    template = files("newsmill.sql").joinpath(VIEWS).read_text("utf-8")
    return template.format(
        **paths, shards=shards, runs=runs, input_ids=_INPUT_IDS if with_ids else ""
    )


def parquet_files(manifest: Manifest) -> dict[str, list[File]]:
    return {
        "documents": [shard.documents for shard in manifest.shards],
        "vocab": [manifest.tokenizer.vocab],
        **manifest.tables,
    }


def literal(text: str) -> str:
    """Text as an SQL constant, for the places where DuckDB takes no parameter."""
    return "'" + text.replace("'", "''") + "'"


def _list(items: Iterable[str]) -> str:
    return "[\n    " + ",\n    ".join(items) + "\n]"
