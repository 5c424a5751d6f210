"""Storing each source as chunks, so that all cores can work on one compressed file."""

from collections import deque
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, starmap

import pyarrow as pa
from xxhash import xxh3_128_hexdigest

from newsmill.transforms.base import hashing, storage
from newsmill.transforms.base.columns.texts import by_value, or_null
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.columns import Chosen, folder_fields
from newsmill.transforms.stages.reading.dates import in_order, needs_order, shared_order
from newsmill.transforms.stages.reading.former_ids import as_misread
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.stages.reading.rows import Chunk
from newsmill.transforms.stages.reading.units import Unit, chunks, parse_whole

_ROWS_THAT_SHOW_A_SPELLING = 100


@dataclass(frozen=True)
class ChunkFile:
    """A chunk in the work folder, with all that is needed to parse it. It holds no secret."""

    path: str
    source: str
    form: str
    row_noun: str
    first_row: int
    n_bytes: int
    bytes_hash: str
    notes: tuple[str, ...]
    columns: dict[str, str]
    misread: tuple[str, ...]
    date_order: str
    codec: str | None = None
    shown_order: str = ""

    @property
    def rows_hash(self) -> str:
        """A hash that is equal for chunks of a source which give rows with the same ids."""
        reading = (self.form, self.notes, sorted(self.columns.items()), self.misread)
        return hashing.identity([self.bytes_hash, *map(ascii, (*reading, self.date_order))])

    @property
    def digest(self) -> str:
        """A hash that is equal for chunks which give the same rows from the same origin."""
        where = (self.source, self.row_noun, self.first_row, self.shown_order)
        return hashing.identity([self.rows_hash, *map(ascii, where)])

    def rows(self) -> RowTable:
        data = storage.read_bytes(self.path)
        if self.codec:
            data = pa.decompress(data, self.n_bytes, self.codec, asbytes=True)
        return self.rows_in(data)

    def rows_in(self, data: bytes) -> RowTable:
        chunk = Chunk(self.form, self.row_noun, self.first_row, data, self.notes, self.misread)
        rows = rows_of(chunk, self.source, self.columns, self.date_order)
        return replace(rows, date_order=self.shown_order)


def rows_of(chunk: Chunk, source: str, columns: Chosen, date_order: str) -> RowTable:
    """A chunk's rows. `date_order` is the setting, which holds for all dates and so for the ids."""
    rows = as_misread(parse_whole(chunk, columns), chunk.misread)
    former = rows.former and _completed(rows.former, source, columns, date_order)
    rows = _completed(rows, source, columns, date_order)
    return replace(rows, source=source, row_noun=chunk.row_noun, former=former)


def _completed(rows: RowTable, source: str, columns: Chosen, date_order: str) -> RowTable:
    fields = dict(rows.fields)
    if date_order:
        fields["published"] = by_value(partial(in_order, order=date_order), fields["published"])
    is_file = "://" not in source or storage.is_remote(source)
    for field, value in (folder_fields(source) if is_file else {}).items():
        if columns.get(field) != "":
            fields[field] = or_null(fields[field]).fill_null(value)
    return replace(rows, fields=fields)


def shown_order(unit: Unit, settings: SourceSettings, tables: Iterable[RowTable]) -> str:
    """Whether a source's dates have the day or the month first, if it shows and is not set.

    `tables` are read to their end only where the first rows have dates that need an order.
    A database is not asked: which of its rows are read together changes from night to night.
    """
    if settings.date_order or unit.selection or unit.source.kind == "feed":
        return ""
    dates = chain.from_iterable(rows.fields["published"].to_pylist() for rows in tables)
    first = list(islice(dates, _ROWS_THAT_SHOW_A_SPELLING))
    return shared_order(chain(first, dates)) if any(map(needs_order, first)) else ""


def cut_source(
    folder: str,
    settings: SourceSettings,
    number: int,
    unit: Unit,
    seen: Container[str] = (),
    codec: str | None = None,
) -> list[ChunkFile]:
    """Store a unit's chunks, but for those whose `rows_hash` was `seen`."""
    files = []

    def stored() -> Iterator[tuple[ChunkFile, bytes]]:
        for index, chunk in enumerate(chunks(unit, settings)):
            file = ChunkFile(
                path=f"{folder}/{number}/{index:08}",
                source=unit.source.name,
                form=chunk.form,
                row_noun=chunk.row_noun,
                first_row=chunk.first_row,
                n_bytes=len(chunk.data),
                bytes_hash=xxh3_128_hexdigest(chunk.data),
                notes=chunk.notes,
                columns={str(field): name for field, name in settings.columns.items()},
                misread=chunk.misread,
                date_order=settings.date_order,
                codec=codec,
            )
            if file.rows_hash not in seen:
                data = pa.compress(chunk.data, codec) if codec else chunk.data
                storage.write_bytes(file.path, data)
            files.append(file)
            yield file, chunk.data

    cutting = stored()
    order = shown_order(unit, settings, starmap(ChunkFile.rows_in, cutting))
    deque(cutting, maxlen=0)
    return [replace(file, shown_order=order) for file in files]
