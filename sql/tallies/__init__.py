"""Tallies: the sums from which the report, the card and a run's summary are made.

A published file never changes, so each is counted once, and a night costs only what it adds.
"""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.sql.tallies.cache import Cache, Counted
from newsmill.sql.tallies.queries import OF_TABLES, of_documents
from newsmill.transforms.base.batches import conformed, pack, rebatch
from newsmill.transforms.corpus.documents import read_columns
from newsmill.transforms.corpus.manifest import File, Manifest
from newsmill.transforms.corpus.schemas import DOCUMENTS, optional_columns
from newsmill.transforms.corpus.tables import MASKS, TABLES, Table
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.stages.filtering.signals import SIGNALS
from newsmill.transforms.work.sql import load_rows
from newsmill.transforms.work.staging import CorpusFolder

_UNREAD = ("id", "title", "text")
_BATCH_BYTES = 32 << 20
# Small files share their queries, each of which takes milliseconds just to plan.
_FILE_BYTES_AT_ONCE = 64 << 20


@contextmanager
def open_tallies(root: str, manifest: Manifest, cache: Cache | None = None) -> Iterator["Tallies"]:
    """A version's tallies. Nothing is written to the corpus unless the caller saves the `cache`."""
    try:
        with tempfile.TemporaryDirectory(prefix="newsmill-") as spill:
            config: dict[str, Any] = {
                "autoinstall_known_extensions": False,
                "temp_directory": spill,
            }
            with duckdb.connect(config=config) as db:
                db.execute("SET enable_progress_bar = false")
                yield Tallies(root, manifest, db, cache or Cache(root))
    except duckdb.Error as error:
        raise NewsmillError(f"The corpus cannot be read: {error}") from None


class Tallies:
    """A database with a table for each tally of `queries.py`, once it has been asked for."""

    def __init__(
        self, root: str, manifest: Manifest, db: duckdb.DuckDBPyConnection, cache: Cache
    ) -> None:
        self.root, self.manifest, self.db, self.cache = root, manifest, db, cache
        self._loaded: set[str] = set()

    def of(self, *sources: str) -> duckdb.DuckDBPyConnection:
        """The database, with the tallies of `documents` or of these tables of the corpus."""
        for source in sources:
            if source not in self._loaded:
                self._load_documents() if source == "documents" else self._load_table(source)
                self._loaded.add(source)
        return self.db

    def rows(self, table: Table, *columns: str) -> tuple[Iterator[pa.Table], pa.Schema]:
        """The rows of a whole table, not tallied, and their schema."""
        schema = pa.schema(map(table.schema.field, columns or table.schema.names))
        rows = CorpusFolder(self.root).read_table(self.manifest, table, schema.names)
        return (conformed(each, schema) for each in rows), schema

    def _load_table(self, name: str) -> None:
        files, read = self.manifest.tables.get(name, []), CorpusFolder(self.root).read_parquet
        self._load(OF_TABLES[name], files, dict(TABLES)[name], read)

    def _load_documents(self) -> None:
        shards = {shard.documents.path: shard for shard in self.manifest.shards}
        written = {run.run: run.finished.replace(tzinfo=None) for run in self.manifest.runs}
        signals = {each.name: pa.field(each.name, each.type) for each in SIGNALS}
        signals |= {each.name: each for each in optional_columns(self.manifest.shards)}
        schema = pa.schema([*(x for x in DOCUMENTS if x.name not in _UNREAD), *signals.values()])

        def read(file: File) -> Iterator[pa.Table]:
            # A document's masks are written no later than itself, and never change.
            if MASKS.name not in self._loaded:
                load_rows(self.db, MASKS.name, *self.rows(MASKS))
                self._loaded.add(MASKS.name)
            shard = shards[file.path]
            for rows in read_columns(self.root, shard, schema, schema.names):
                time = pa.scalar(written.get(shard.run, written[1]), pa.timestamp("us"))
                yield rows.append_column("_written", pa.repeat(time, len(rows)))

        files = [shard.documents for shard in self.manifest.shards]
        with_time = schema.append(pa.field("_written", pa.timestamp("us")))
        self._load(of_documents(list(signals.values())), files, with_time, read)

    def _load(
        self,
        queries: dict[str, str],
        files: list[File],
        schema: pa.Schema,
        read: Callable[[File], Iterable[pa.Table]],
    ) -> None:
        schema = schema.append(pa.field("_file", pa.int64()))

        def count(missing: list[File]) -> Iterator[Counted]:
            for group in pack(missing, lambda file: file.bytes, _FILE_BYTES_AT_ONCE):
                numbered = (
                    conformed(rows.append_column("_file", pa.repeat(number, len(rows))), schema)
                    for number, file in enumerate(group)
                    for rows in read(file)
                )
                found = self._answers(queries, chain([schema.empty_table()], numbered))
                for number in range(len(group)):
                    yield {name: _of_file(found[name], number) for name in queries}

        tallies = list(self.cache.tallied(queries, files, count, queries))
        for name, table in _joined(tallies or [self._answers(queries, [schema.empty_table()])]):
            self.db.register(name, table)

    def _answers(self, queries: dict[str, str], tables: Iterable[pa.Table]) -> Counted:
        answers = []
        for batch in rebatch(tables, _BATCH_BYTES):
            self.db.register("batch", batch)
            ordered = ((name, f"FROM ({query}) ORDER BY ALL") for name, query in queries.items())
            answers.append({name: self.db.sql(query).to_arrow_table() for name, query in ordered})
        self.db.unregister("batch")
        return dict(_joined(answers))


def _joined(tallies: list[Counted]) -> Iterator[tuple[str, pa.Table]]:
    for name in tallies[0]:
        yield name, pa.concat_tables(each[name] for each in tallies).combine_chunks()


def _of_file(table: pa.Table, number: int) -> pa.Table:
    return table.filter(pc.equal(table["_file"], number)).drop_columns("_file")
