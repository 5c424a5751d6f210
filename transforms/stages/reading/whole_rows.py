"""A source's rows with all their columns, for files that need not hold articles."""

import codecs
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.columns import EVERY_COLUMN
from newsmill.transforms.stages.reading.discover import Source, Sources
from newsmill.transforms.stages.reading.kinds import PLAIN_TEXT
from newsmill.transforms.stages.reading.readers import tables
from newsmill.transforms.stages.reading.readers.csv_files import TSV_ENDINGS
from newsmill.transforms.stages.reading.readers.encodings import Text
from newsmill.transforms.stages.reading.readers.jsonl import DECODER
from newsmill.transforms.stages.reading.readers.lines import Overlong, most_raw_bytes, whole_lines
from newsmill.transforms.stages.reading.readers.streams import COMPRESSED_ENDING, telling_damage
from newsmill.transforms.stages.reading.rows import Chunk
from newsmill.transforms.stages.reading.units import chunks, parse, read_plan

_SETTINGS = SourceSettings(columns={"content": EVERY_COLUMN})


class WholeRow(NamedTuple):
    """A row as JSON would hold it, or a line of plain text. `place` is such as "line 7"."""

    place: str
    value: Any
    fault: str | None = None


def whole_rows(source: Source) -> Iterator[WholeRow]:
    if source.kind == PLAIN_TEXT:
        with telling_damage(source.name):
            yield from _lines(source.name)
        return
    # No known names show the delimiter here, and prose has commas.
    is_tsv = COMPRESSED_ENDING.sub("", source.name.lower()).endswith(TSV_ENDINGS)
    settings = _SETTINGS.model_copy(update={"delimiter": "\t" * is_tsv})
    with read_plan(Sources([source.name], [source], []), settings, {}) as plan:
        every = (chunk for unit in plan.units for chunk in chunks(unit, settings))
        for number, chunk in enumerate(every):
            if chunk.form == "table":
                # Without a header, the first row of a CSV file has been taken for one.
                yield from _table_rows(chunk, with_names=source.kind == "CSV" and not number)
            else:
                yield from (_json_rows if chunk.form == "json lines" else _articles)(chunk)


def _lines(path: str) -> Iterator[WholeRow]:
    number = 0
    for run in whole_lines(Text(path, "", may_be_western=True), most_raw_bytes(_SETTINGS)):
        if isinstance(run, Overlong):
            yield WholeRow(f"line {(number := number + 1)}", None, "the line is too long")
            continue
        for line in run.removesuffix(b"\n").split(b"\n"):
            place = f"line {(number := number + 1)}"
            try:
                yield WholeRow(place, line.decode(), "not text" if b"\0" in line else None)
            except UnicodeDecodeError:
                yield WholeRow(place, None, "not UTF-8")


def _json_rows(chunk: Chunk) -> Iterator[WholeRow]:
    for number, line in enumerate(chunk.data.split(b"\n"), chunk.first_row):
        if line := line.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\x1a\x1e"):
            place = f"{chunk.row_noun} {number}"
            try:
                yield WholeRow(place, DECODER.decode(line.decode()))
            except (ValueError, RecursionError):
                yield WholeRow(place, None, "not valid JSON in UTF-8")


def _table_rows(chunk: Chunk, with_names: bool) -> Iterator[WholeRow]:
    table = pa.ipc.open_stream(chunk.data).read_all()
    names, as_json = (json.loads(table.schema.metadata[key]) for key in (b"names", b"as_json"))
    if with_names:
        yield WholeRow("the header", names)
    for number, row in enumerate(table.to_pylist(), chunk.first_row):
        place, fault = (
            f"{chunk.row_noun} {row.pop(tables.NUMBER, number)}",
            row.pop(tables.FAULT, ""),
        )
        row.pop(tables.RAW_HASH, None)
        texts = {name: value.decode(errors="replace") for name, value in row.items() if value}
        nested = {name: DECODER.decode(texts[name]) for name in as_json if name in texts}
        yield WholeRow(place, texts | nested, fault or None)


def _articles(chunk: Chunk) -> Iterator[WholeRow]:
    for row in parse(chunk, {}):
        yield WholeRow(f"{chunk.row_noun} {row.number}", row.fields, row.fault)
