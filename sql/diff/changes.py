"""Pairing the documents of two corpora, to find those that differ."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

import pyarrow as pa
from duckdb import DuckDBPyConnection

from newsmill.sql.connection import open_corpus
from newsmill.transforms.corpus.documents import read_columns
from newsmill.transforms.corpus.files import check_sizes
from newsmill.transforms.corpus.named import NamedCorpus
from newsmill.transforms.corpus.schemas import DOCUMENTS
from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.work.sql import load_rows, stream_rows
from newsmill.transforms.work.staging import CorpusFolder

LISTED = "SELECT * EXCLUDE (former_doc_id) FROM changes ORDER BY change, doc_id"

_COMPARED = pa.schema([each for each in DOCUMENTS if each.name not in ("published", "run")])
_HASHED = (
    "SELECT * REPLACE (hash(text) AS text, nullif(hash(title), hash(NULL)) AS title) FROM rows"
)


@contextmanager
def compared(old: NamedCorpus, new: NamedCorpus) -> Iterator[DuckDBPyConnection]:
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
