"""CSV and TSV, as spreadsheets, databases and scripts save them."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby

import pyarrow as pa

from newsmill.transforms.base.batches import pack
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.columns import EVERY_COLUMN, map_columns, readable_columns
from newsmill.transforms.stages.reading.readers import tables
from newsmill.transforms.stages.reading.readers.csv_header import Header, as_names, find_header
from newsmill.transforms.stages.reading.readers.csv_records import (
    BYTES,
    Record,
    UnclosedQuote,
    may_be_rows,
    records,
)
from newsmill.transforms.stages.reading.readers.encodings import Text
from newsmill.transforms.stages.reading.readers.lines import (
    Overlong,
    most_raw_bytes,
    raw_hash,
    unfinished,
    whole_lines,
)
from newsmill.transforms.stages.reading.readers.reader import Head, Reader
from newsmill.transforms.stages.reading.readers.streams import cut_short
from newsmill.transforms.stages.reading.rows import CHUNK_BYTES, Chunk

TSV_ENDINGS = (".tsv", ".tab")
# How PostgreSQL, MySQL and R write a missing value.
_NULLS = frozenset(("\\N", "NULL", "NA"))
_EXCERPT_BYTES = 200


def cut(path: str, settings: SourceSettings) -> Iterator[Chunk]:
    text = Text(path, settings.encoding, may_be_western=True)
    blocks = iter(text)
    head = next(blocks)
    header = find_header(head, settings)
    if not header:
        return
    read = _places(path, header.names, settings)
    most = most_raw_bytes(settings)
    found = records(
        whole_lines(chain([head], blocks), most), header.dialect, most, len(header.names)
    )
    rows = _below_the_header(path, found, header)
    for _, run in groupby(rows, lambda record: isinstance(record.raw, Overlong) and record.line):
        for portion in pack(run, lambda record: len(str(record.raw)), CHUNK_BYTES):
            line, _, raw = portion[0]
            if isinstance(raw, Overlong):
                yield raw.chunk("line", line)
                continue
            data = tables.serialized(_table(portion, header, read), header.names)
            notes = (*text.notes, *_doubts(path, portion, header))
            yield Chunk("table", "line", line, data, notes, text.misread)


def _places(path: str, names: list[str], settings: SourceSettings) -> dict[str, int]:
    """The columns to read, each with its place in a record."""
    places = {x: names.index(x) for x in readable_columns(path, names, settings.columns, {})}
    if settings.columns.get("content") == EVERY_COLUMN:
        unnamed = sorted(set(range(len(names))).difference(places.values()))
        places |= {f"column {at + 1}": at for at in unnamed}
    return places


def _doubts(path: str, portion: list[Record], header: Header) -> Iterator[str]:
    for line, _, raw in portion:
        if may_be_rows(text := str(raw), header.dialect, len(header.names)):
            last = line + text.strip().count("\n")
            yield (
                f"{path}, lines {line:,} to {last:,} are read as one row, since quotes enclose "
                "them. If they are rows of their own, remove the stray quotes."
            )


def _below_the_header(path: str, found: Iterable[Record], header: Header) -> Iterator[Record]:
    try:
        for record in found:
            line, cells, raw = record
            if line <= header.line or (cells is not None and _is_no_row(cells, header)):
                continue
            is_last = isinstance(raw, str) and not raw.endswith("\n")
            if is_last and cells and len(cells) < _width(header):
                raise unfinished(path, line)
            yield record
    except UnclosedQuote as error:
        raise cut_short(path, f"a quote in line {error.args[0]:,} is never closed.") from None


def _is_no_row(cells: list[str], header: Header) -> bool:
    """Whether a record is empty, or is the header again, as where files were joined."""
    if not any(cell.strip(" \t\x1a") for cell in cells):
        return True
    return as_names(cells[:1]) == header.names[:1] and as_names(cells) == header.names


def _width(header: Header) -> int:
    """The number of columns up to the last named one. Spreadsheets add empty ones on the right."""
    return max(index for index, name in enumerate(header.names, 1) if name)


def _table(portion: list[Record], header: Header, read: dict[str, int]) -> pa.Table:
    width = _width(header)
    faults = [_fault(record, width, len(header.names)) for record in portion]
    rows = [None if fault else each.cells for each, fault in zip(portion, faults, strict=True)]
    columns = {}
    for name, at in read.items():
        texts = (row[at] if row and at < len(row) else "" for row in rows)
        cells = [b"" if text in _NULLS else text.encode(BYTES) for text in texts]
        columns[name] = pa.array(cells, pa.large_binary())
    hashes = [
        "" if row else raw_hash(str(each.raw).encode(BYTES))
        for each, row in zip(portion, rows, strict=True)
    ]
    numbers = [record.line for record in portion]
    return pa.table(
        columns | {tables.NUMBER: numbers, tables.FAULT: faults, tables.RAW_HASH: hashes}
    )


def _fault(record: Record, least: int, most: int) -> str:
    cells = record.cells
    if cells is not None and len(cells) >= least and not any(cells[most:]):
        return ""
    fault = "a quote is out of place" if cells is None else f"{len(cells)} cells, not {least}"
    excerpt = str(record.raw)[:_EXCERPT_BYTES].encode(BYTES).decode(errors="replace")
    return f"{fault}: {excerpt.strip()}"


def _has_a_header(head: Head) -> bool:
    header = find_header(head.text.encode(), head.settings) if head.is_named else None
    return bool(header and map_columns(header.names, head.settings.columns).has_text)


READER = Reader("CSV", endings=(".csv", *TSV_ENDINGS), recognizes=_has_a_header, cut=cut)
