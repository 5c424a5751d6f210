"""The corpus folder as a run writes to it."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from newsmill.transforms import storage
from newsmill.transforms.corpus.manifest import MANIFEST, File
from newsmill.transforms.corpus.schemas import TABLES
from newsmill.transforms.errors import InputError
from newsmill.transforms.work.scratch import Scratch

# Its name is how a later run knows that an unfinished folder is ours to clear.
_WORK = "newsmill-work"
_DATA_FOLDERS = ("documents", "keys", "shards", "tokenizer", *TABLES)
_REPEATING = ("lang", "feed", "split", "run", "reason", "kind", "purpose", "feed_key")
_OUR_FILE = re.compile(
    r"\d{5}(?:-\d{5,})?\.(?:arrow|parquet)|.+-[0-9a-f]{12}\.(?:model|vocab\.parquet)"
    r"|tokenizer\.(?:model|vocab)|comparison\.json|sample\.parquet|\.newsmill-\w+\.tmp"
)


@dataclass(frozen=True)
class CorpusFolder:
    root: str

    @property
    def scratch(self) -> Scratch:
        return Scratch(f"{self.root}/{_WORK}/run")

    def path(self, relative: str) -> str:
        return f"{self.root}/{relative}"

    def write(self, relative: str, data: bytes) -> File:
        storage.write_bytes(self.path(relative), data, durable=True)
        return self.describe(relative)

    def write_parquet(
        self, relative: str, schema: pa.Schema, tables: Iterable[pa.Table | pa.RecordBatch]
    ) -> File:
        with self.parquet_writer(relative, schema) as write:
            for table in tables:
                write(table)
        return self.describe(relative)

    @contextmanager
    def parquet_writer(
        self, relative: str, schema: pa.Schema
    ) -> Iterator[Callable[[pa.Table], None]]:
        """Each table that is written becomes a row group."""
        repeating = [name for name in schema.names if name in _REPEATING]
        with (
            storage.create(self.path(relative), durable=True) as file,
            pq.ParquetWriter(
                file,
                schema,
                compression="zstd",
                use_dictionary=repeating,
                write_statistics=[*repeating, "published"],
                write_page_checksum=True,
            ) as writer,
        ):
            yield lambda table: writer.write(table.select(schema.names).cast(schema))

    def describe(self, relative: str) -> File:
        digest = hashlib.sha256()
        with storage.open_file(self.path(relative)) as file:
            while block := file.read(1 << 20):
                digest.update(block)
            return File(path=relative, bytes=file.size(), sha256=digest.hexdigest())

    def check_free(self) -> None:
        """Refuse a folder that holds anything but what an unfinished run left."""
        if re.search(r"[?\\]", self.root):
            raise InputError(f"--out {self.root}: DuckDB cannot open a path with ? or \\ in it.")
        if os.path.lexists(self.root) and not storage.is_folder(self.root):
            raise InputError(f"--out {self.root} is not a folder. Name a new or empty folder.")
        # A freshly formatted disk has lost+found.
        names = set(storage.names_in(self.root)) - {"lost+found"}
        if _WORK in names:
            names -= {_WORK, *filter(self._holds_only_ours, _DATA_FOLDERS)}
        if names:
            what = "a corpus" if self._is_corpus() else min(names)
            raise InputError(
                f"--out {self.root} already holds {what}, and nothing is overwritten. "
                "Name a new or empty folder."
            )

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder for one run. The lock ends with the process that holds it."""
        self.check_free()
        existed = storage.is_folder(self.root)
        lock = FileLock(self.path(f"{_WORK}/lock"), blocking=False)
        try:
            storage.make_folder(self.path(_WORK))
            lock.acquire()
        except Timeout:
            raise InputError(f"Another run is writing to {self.root}.") from None
        except OSError as error:
            raise InputError(f"--out {self.root} cannot be written to: {error}") from None
        try:
            self.check_free()
            self._clear(f"{_WORK}/run")
            storage.make_folder(self.scratch.root)
            try:
                yield
            except (InputError, KeyboardInterrupt):
                # After any other failure the work folder stays, for its log.
                self._clear(_WORK)
                if not existed and not os.listdir(self.root):
                    storage.remove(self.root)
                raise
            storage.remove(self.path(_WORK))
        finally:
            lock.release()

    def _clear(self, work: str) -> None:
        unpublished = () if self._is_corpus() else _DATA_FOLDERS
        for name in (*unpublished, work):
            storage.remove(self.path(name))

    def _holds_only_ours(self, name: str) -> bool:
        folder = self.path(name)
        files = storage.files_below(folder) if storage.is_folder(folder) else [folder]
        return all(_OUR_FILE.fullmatch(os.path.basename(file)) for file in files)

    def _is_corpus(self) -> bool:
        return storage.is_file(self.path(MANIFEST))
