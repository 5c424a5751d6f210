"""Files of records: finished texts in a `text` field, or articles as a run reads them."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.chunk_files import rows_of
from newsmill.transforms.stages.reading.columns import TEXT_FIELDS, map_columns
from newsmill.transforms.stages.reading.counts import SourceCounts
from newsmill.transforms.stages.reading.discover import discover
from newsmill.transforms.stages.reading.kinds import kind_of
from newsmill.transforms.stages.reading.readers.streams import COMPRESSED_ENDING
from newsmill.transforms.stages.reading.records import Record, Rejection, each_record
from newsmill.transforms.stages.reading.units import chunks, read_plan
from newsmill.transforms.text.composition.compose import clean_article
from newsmill.transforms.text.languages import language
from newsmill.transforms.tools.inspection.texts import plain
from newsmill.transforms.tools.inspection.texts.text import Text, verbatim

_SETTINGS = SourceSettings()
_ID_LENGTH = 64


def holds_records(path: str) -> bool:
    return os.path.isfile(path) and bool(kind_of(os.path.abspath(path), _SETTINGS, named=False))


def read_records(path: str, lang: str | None) -> Iterator[Text]:
    """`lang` stands in for a record's own."""
    if (finished := _finished_texts(path)) is None:
        yield from _articles(path, lang)
        return
    for place, record in finished:
        own = lang or language(str(record.get("lang") or ""))
        yield verbatim(_name(f"{path}, {place}", record.get("id")), own, record["text"] or "")


def parquet_rows(path: str, columns: list[str]) -> Iterator[dict[str, Any]]:
    try:
        with storage.open_file(path) as file:
            parquet = pq.ParquetFile(file, page_checksum_verification=True)
            for batch in parquet.iter_batches(1_000, columns=columns):
                yield from batch.to_pylist()
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path} cannot be read to its end: {error}") from None


def _finished_texts(path: str) -> Iterable[tuple[str, dict[str, Any]]] | None:
    # A file that is neither is for the article readers to read, or to refuse.
    with suppress(InputError, OSError, ValueError, RecursionError, pa.ArrowException):
        if path.lower().endswith(".parquet"):
            schema = pq.read_schema(path)
            if _is_finished(schema.names) and "string" in str(schema.field("text").type):
                columns = [name for name in ("id", "lang", "text") if name in schema.names]
                rows = enumerate(parquet_rows(os.path.abspath(path), columns), 1)
                return ((f"row {number}", row) for number, row in rows)
        elif COMPRESSED_ENDING.sub("", path.lower()).endswith((".jsonl", ".ndjson", ".json")):
            lines = (line.removeprefix("\ufeff") for line in plain.read_lines(path))
            first = json.loads(next(filter(str.strip, lines), ""))
            if isinstance(first, dict) and _is_finished(list(first)):
                return ((f"line {number}", row) for number, row in plain.read_objects(path, "text"))
    return None


def _is_finished(fields: list[str]) -> bool:
    """A corpus's own `text` holds its title, so a title beside it changes nothing."""
    columns = map_columns(fields, {}).columns
    return columns.get("content") == ("text",) and "description" not in columns


def _name(place: str, record_id: object) -> str:
    # A feed's ids are often long links.
    shown = f"{record_id}"[:_ID_LENGTH] + "…" * (len(f"{record_id}") > _ID_LENGTH)
    return place if record_id is None else f"{place} (id {shown})"


def _articles(path: str, lang: str | None) -> Iterator[Text]:
    rows = with_text = 0
    for place, record in _records(path):
        rows += 1
        with_text += isinstance(record, Rejection) or any(
            getattr(record, name) for name in TEXT_FIELDS
        )
        name, read = _name(place, record.id), partial(_cleaned, place, record)
        yield Text(name, lang or record.lang, bytes.fromhex(record.doc_id), read)
    if rows and not with_text:
        raise InputError(
            f"{path} has no field for a text, such as text, title or content. "
            "To take a file as plain text, name - and send it to standard input."
        )


def _records(path: str) -> Iterator[tuple[str, Record | Rejection]]:
    sources = discover([path], os.devnull, _SETTINGS)
    with read_plan(sources, _SETTINGS, {}) as plan:
        for unit in plan.units:
            for chunk in chunks(unit, _SETTINGS):
                rows = rows_of(chunk, unit.source.name, {}, "")
                yield from each_record(replace(rows, source=path), _SETTINGS, SourceCounts())


def _cleaned(place: str, record: Record | Rejection) -> str:
    if isinstance(record, Rejection):
        raise InputError(f"{place} cannot be read{(record.detail or '').removeprefix(place)}")
    return clean_article(record.title, record.description, record.content).text
