"""The corpus folder as a run writes to it: first into the work folder, where no reader looks."""

import hashlib
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.parquet as pq

from newsmill.transforms.base import storage
from newsmill.transforms.base.batches import conformed
from newsmill.transforms.corpus.files import checked, described, row_groups
from newsmill.transforms.corpus.manifest import File, Manifest
from newsmill.transforms.corpus.tables import Table
from newsmill.transforms.work.folder import WorkFolder

WORK = "newsmill-work"

_REPEATING = (
    "lang",
    "feed",
    "split",
    "run",
    "reason",
    "rule",
    "kind",
    "purpose",
    "feed_key",
    "site_key",
)
_RANDOM = ("raw_key", "link_key", "title_key", "text_key", "signature")


@dataclass(frozen=True)
class CorpusFolder:
    """The paths of a corpus and its work, and its new files. `attempt` names this writer."""

    root: str
    attempt: str = field(default_factory=lambda: uuid.uuid4().hex, compare=False)

    @property
    def work_root(self) -> str:
        return f"{self.root}/{WORK}"

    @property
    def own_work(self) -> str:
        """This writer's share of the work. In a bucket, one that lost its lease may write on."""
        return (
            f"{self.work_root}/{self.attempt}" if storage.is_remote(self.root) else self.work_root
        )

    @property
    def local_work(self) -> str:
        """A folder on this machine's disk, for logs and for what DuckDB spills."""
        if not storage.is_remote(self.root):
            return self.work_root
        corpus = hashlib.sha256(self.root.encode()).hexdigest()[:12]
        return f"{tempfile.gettempdir()}/newsmill-{corpus}-{self.attempt}"

    @property
    def reading(self) -> WorkFolder:
        """The work folder for chunks. Each attempt reads them anew, to see if they have changed."""
        return WorkFolder(f"{self.own_work}/read", local=f"{self.local_work}/read")

    @property
    def work(self) -> WorkFolder:
        return WorkFolder(f"{self.own_work}/run", local=f"{self.local_work}/run")

    def staged(self, relative: str) -> str:
        return f"{self.work.root}/staged/{relative}"

    def published(self, relative: str) -> str:
        return f"{self.root}/{relative}"

    def path(self, relative: str) -> str:
        """Where to read a file, whether this run wrote it or an earlier one."""
        staged = self.staged(relative)
        return staged if storage.is_file(staged) else self.published(relative)

    def checked_path(self, file: File) -> str:
        """Like `path`, once the file has been found whole."""
        return checked(self.path(file.path), file)

    def write(self, relative: str, data: bytes) -> File:
        storage.write_bytes(self.staged(relative), data)
        return self.finished(relative)

    def write_parquet(
        self, relative: str, schema: pa.Schema, tables: Iterable[pa.Table | pa.RecordBatch]
    ) -> File:
        with self.parquet_writer(relative, schema) as write:
            for table in tables:
                write(table)
        return self.finished(relative)

    @contextmanager
    def parquet_writer(
        self, relative: str, schema: pa.Schema
    ) -> Iterator[Callable[[pa.Table], None]]:
        """A function that writes a table as one row group. A column that it lacks is null."""
        repeating = [name for name in schema.names if name in _REPEATING]
        with (
            storage.create(self.staged(relative)) as file,
            pq.ParquetWriter(
                file,
                schema,
                compression={name: "zstd" for name in schema.names if name not in _RANDOM},
                use_dictionary=repeating,
                write_statistics=[*repeating, "published"],
                write_page_checksum=True,
            ) as writer,
        ):
            yield lambda table: writer.write(conformed(table, schema))

    def read_parquet(self, file: File, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """A table for each row group. The whole file is hashed first."""
        return row_groups(self.checked_path(file), columns)

    def read_table(
        self, manifest: Manifest | None, table: Table, columns: list[str] | None = None
    ) -> Iterator[pa.Table]:
        """The rows that a version has in one of its tables, a row group at a time."""
        for file in manifest.tables.get(table.name, []) if manifest else []:
            yield from self.read_parquet(file, columns)

    def finished(self, relative: str) -> File:
        """The entry for a staged file. Only publishing waits for it to reach the disk."""
        entry = described(self.staged(relative), relative)
        storage.begin_flush(self.staged(relative))
        return entry
