"""A published shard's documents and keys, read like a part of the run."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter
from pydantic_core import to_json

from newsmill.transforms.base import storage
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.tables import Integers

FIRST_PUBLISHED_PART = 1 << 24


@dataclass(frozen=True)
class PublishedPart:
    """Two Parquet files with the same row groups."""

    documents: str
    keys: str

    @classmethod
    def open(cls, work: WorkFolder, part: int) -> "PublishedPart":
        return _ADAPTER.validate_json(storage.read_bytes(work.file("published", part)))

    def enlist(self, work: WorkFolder, number: int) -> int:
        """Give the number of the part that it now is."""
        part = FIRST_PUBLISHED_PART + number
        storage.write_bytes(work.file("published", part), to_json(self))
        return part

    def read(self, columns: Sequence[str]) -> pa.Table:
        with self._opened() as files:
            return _joined(files, list(range(files[0].num_row_groups)), columns)

    def read_rows(
        self, rows: Integers, columns: Sequence[str]
    ) -> Iterator[tuple[Integers, pa.Table]]:
        """Sorted rows and their values, reading only the row groups that hold some."""
        with self._opened() as files:
            layout = files[0].metadata
            sizes = [layout.row_group(index).num_rows for index in range(layout.num_row_groups)]
            starts = np.cumsum([0, *sizes])
            holders = np.searchsorted(starts, rows, side="right") - 1
            for group in np.unique(holders).tolist():
                found = rows[holders == group]
                yield found, _joined(files, [group], columns).take(found - starts[group])

    @contextmanager
    def _opened(self) -> Iterator[list[pq.ParquetFile]]:
        paths = (self.documents, self.keys)
        with naming_damage(" or ".join(paths)), ExitStack() as stack:
            opened = [stack.enter_context(storage.open_file(path)) for path in paths]
            yield [pq.ParquetFile(file, page_checksum_verification=True) for file in opened]


@contextmanager
def naming_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowInvalid) as error:
        raise NewsmillError(
            f"{name} cannot be read: {error}\nnewsmill verify names the damaged files of a corpus."
        ) from error


_ADAPTER = TypeAdapter(PublishedPart)


def _joined(files: list[pq.ParquetFile], groups: list[int], columns: Sequence[str]) -> pa.Table:
    rows = sum(files[0].metadata.row_group(group).num_rows for group in groups)
    found = {"tier": pa.array(np.zeros(rows, np.int8))}
    for file in files:
        names = [name for name in file.schema_arrow.names if name in columns]
        table = file.read_row_groups(groups, names, use_threads=False)
        found |= {name: table[name] for name in names}
    if "text" in found:
        found["text"] = found["text"].cast(pa.large_string())
    return pa.table(found)
