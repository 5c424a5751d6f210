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
from newsmill.transforms.corpus.manifest import File
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.published import naming_damage

WORK = "newsmill-work"

_REPEATING = ("lang", "feed", "split", "run", "reason", "kind", "purpose", "feed_key")
_RANDOM = ("raw_key", "link_key", "title_key", "text_key", "signature", "line_keys")


@dataclass(frozen=True)
class CorpusFolder:
    """`attempt` names one writer's share of the work folder in a bucket."""

    root: str
    attempt: str = field(default_factory=lambda: uuid.uuid4().hex, compare=False)

    @property
    def work_root(self) -> str:
        return f"{self.root}/{WORK}"

    @property
    def own_work(self) -> str:
        """In a bucket nothing stops a writer that has lost its lease, so no two share a file."""
        return (
            f"{self.work_root}/{self.attempt}" if storage.is_remote(self.root) else self.work_root
        )

    @property
    def local_work(self) -> str:
        """For what only a disk can hold."""
        if not storage.is_remote(self.root):
            return self.work_root
        corpus = hashlib.sha256(self.root.encode()).hexdigest()[:12]
        return f"{tempfile.gettempdir()}/newsmill-{corpus}-{self.attempt}"

    @property
    def reading(self) -> WorkFolder:
        """For the sources' pieces. Each attempt reads them anew, to see if they have changed."""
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
        """Each table that is written becomes a row group."""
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
            yield lambda table: writer.write(table.select(schema.names).cast(schema))

    def read_parquet(self, file: File, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """A table for each row group."""
        path = self.path(file.path)
        with naming_damage(path), storage.open_file(path) as opened:
            parquet = pq.ParquetFile(opened, page_checksum_verification=True)
            for group in range(parquet.num_row_groups):
                yield parquet.read_row_group(group, columns, use_threads=False)

    def finished(self, relative: str) -> File:
        """The entry for a staged file. Only publishing waits for it to reach the disk."""
        entry = described(self.staged(relative), relative)
        storage.begin_flush(self.staged(relative))
        return entry


def described(path: str, relative: str) -> File:
    digest = hashlib.sha256()
    with storage.open_file(path) as file:
        while block := file.read(8 << 20):
            digest.update(block)
        return File(path=relative, bytes=file.size(), sha256=digest.hexdigest())
