"""Binding `views.sql` to the files that a manifest names."""

import glob
from collections.abc import Iterable
from importlib.resources import files

import pyarrow as pa
from pydantic_core import to_json

from newsmill.transforms.base import storage
from newsmill.transforms.base.conditions import literal, quoted
from newsmill.transforms.corpus.manifest import File, Manifest
from newsmill.transforms.corpus.schemas import optional_columns
from newsmill.transforms.corpus.tables import TABLES

VIEWS = "views.sql"

# The ids lie in Arrow shards, row for row beside the Parquet files. A function fetches them, not a
# join, so that a query that does not name input_ids never opens a shard.
_INPUT_IDS = "_shard_ids(filename, file_row_number::BIGINT, doc_id) AS input_ids, "
# The text is most of its file, so a query that counts labels is spared the hashing.
_CHECKED_TEXT = "CASE WHEN _is_whole(filename) THEN text END AS text"
_SQL_TYPES = {pa.string(): "VARCHAR", pa.int32(): "INTEGER", pa.int64(): "BIGINT"}
_HEAD = """\
-- The views of version {version} of this corpus, for any DuckDB client. Each run writes this anew.
-- In this folder, run: duckdb -init views.sql

"""


def write_views(root: str, manifest: Manifest) -> None:
    """The views for a client without Python. Paths are relative, so the folder can be moved."""
    views = view_definitions(manifest, "", with_python=False)
    text = _HEAD.format(version=manifest.version) + views
    storage.write_bytes(f"{root}/{VIEWS}", text.encode(), durable=True)


def view_definitions(manifest: Manifest, prefix: str, *, with_python: bool) -> str:
    stored, optional = parquet_files(manifest), optional_columns(manifest.shards)
    relations = {
        name: parquet_relation(prefix, entries, by_name=name != "documents" or bool(optional))
        for name, entries in stored.items()
    }
    if with_python:
        for name in stored.keys() - {"documents"}:
            relations[name] = f"(FROM {relations[name]} WHERE _is_whole(filename))"
    for name, schema in TABLES:
        rows = f" UNION ALL BY NAME FROM {relations[name]}" if name in stored else ""
        relations[name] = f"({_no_rows(schema)}{rows})"
    shards = _list(
        f"({literal(prefix + shard.ids.path)}, {literal(shard.split)}, {literal(shard.lang)}, "
        f"{shard.n_documents}, {shard.n_tokens})"
        for shard in manifest.shards
    )
    runs = _list(literal(to_json(run).decode()) for run in manifest.runs)
    template = files("newsmill.sql").joinpath(VIEWS).read_text("utf-8")
    blanks = {
        "shards": shards,
        "runs": runs,
        "removals": _list(
            literal(each.model_dump_json(exclude={"rows", "withheld"}))
            for each in manifest.removals
        ),
        "text": _CHECKED_TEXT if with_python else "text",
        "input_ids": _INPUT_IDS if with_python else "",
        "optional_columns": "".join(f", {quoted(column.name)}" for column in optional),
    }
    return template.format_map(relations | blanks)


def parquet_files(manifest: Manifest) -> dict[str, list[File]]:
    return {
        "documents": [shard.documents for shard in manifest.shards],
        "vocab": [manifest.tokenizer.vocab],
        **manifest.tables,
    }


def parquet_relation(prefix: str, entries: list[File], *, by_name: bool) -> str:
    """The rows of these files. Matching columns `by_name` opens all files, and so is not free."""
    paths = _list(literal(glob.escape(prefix + entry.path)) for entry in entries)
    return f"read_parquet({paths}, hive_partitioning = false{', union_by_name = true' * by_name})"


def _no_rows(schema: pa.Schema) -> str:
    """A table's columns, any of which a corpus may be older than."""
    nulls = (f"NULL::{_SQL_TYPES[column.type]} AS {quoted(column.name)}" for column in schema)
    return f"SELECT {', '.join(nulls)} WHERE false"


def _list(items: Iterable[str]) -> str:
    return "[\n    " + ",\n    ".join(items) + "\n]"
