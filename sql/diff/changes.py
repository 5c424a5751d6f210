"""Pairing the documents of two corpora, to find those that differ."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files
from typing import Self

import pyarrow as pa
from duckdb import DuckDBPyConnection

from newsmill.sql.connection import open_corpus
from newsmill.transforms.base import storage
from newsmill.transforms.corpus.documents import read_columns
from newsmill.transforms.corpus.files import check_sizes
from newsmill.transforms.corpus.manifest import MANIFEST, Manifest, Shard, read_manifest
from newsmill.transforms.corpus.schemas import DOCUMENTS
from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.work.sql import load_rows, stream_rows
from newsmill.transforms.work.staging import CorpusFolder

LISTED = "SELECT * EXCLUDE (former_doc_id) FROM changes ORDER BY change, doc_id"

_COMPARED = pa.schema([each for each in DOCUMENTS if each.name not in ("published", "run")])
_HASHED = (
    "SELECT * REPLACE (hash(text) AS text, nullif(hash(title), hash(NULL)) AS title) FROM rows"
)


@dataclass(frozen=True)
class Side:
    """One of the two corpora, and its folder as the user has typed it."""

    name: str
    root: str
    manifest: Manifest

    @classmethod
    def named(cls, argument: str) -> Self:
        """`DIR` or `DIR@VERSION`. A folder whose own name ends like that comes first."""
        name, version = argument, None
        found = re.fullmatch(r"(.+)@[vV]?([0-9]{1,9})/*", argument, re.DOTALL)
        if found and not storage.is_file(f"{storage.absolute(argument)}/{MANIFEST}"):
            name, version = found[1], int(found[2])
        root = storage.absolute(name)
        return cls(name, root, read_manifest(root, version))

    def shards_not_in(self, other: "Side") -> list[Shard]:
        shared = {shard.documents.sha256 for shard in other.manifest.shards}
        return [shard for shard in self.manifest.shards if shard.documents.sha256 not in shared]


@contextmanager
def compared(old: Side, new: Side) -> Iterator[DuckDBPyConnection]:
    """The new corpus's views, and the tables `changes` and `new_drops` of `changes.sql`.

    The shards that both have are not read, so comparing two nights costs what was added.
    """
    with open_corpus(new.root, new.manifest) as db:
        db.execute("SET enable_progress_bar = false; SET memory_limit = '1GB'")
        for name, side, other in (("old", old, new), ("new", new, old)):
            shards = side.shards_not_in(other)
            check_sizes(side.root, [shard.documents for shard in shards])
            tables = (read_columns(side.root, each, _COMPARED, _COMPARED.names) for each in shards)
            stream_rows(db, "rows", (table for some in tables for table in some), _COMPARED)
            db.execute(f"CREATE TABLE {name} AS {_HASHED}")
        drops = CorpusFolder(old.root).read_table(old.manifest, DROPPED, ["doc_id"])
        load_rows(db, "old_drops", drops, pa.schema([DROPPED.schema.field("doc_id")]))
        db.execute(files("newsmill.sql").joinpath("changes.sql").read_text("utf-8"))
        yield db
