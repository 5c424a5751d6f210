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
from newsmill.transforms.settings import Settings
from newsmill.transforms.stages.cleaning.drafts import Cleaner, RowCounts
from newsmill.transforms.stages.cleaning.samples import Samples
from newsmill.transforms.stages.reading.chunk_files import rows_of
from newsmill.transforms.stages.reading.columns import map_columns
from newsmill.transforms.stages.reading.discover import discover
from newsmill.transforms.stages.reading.kinds import kind_of
from newsmill.transforms.stages.reading.readers.streams import COMPRESSED_ENDING
from newsmill.transforms.stages.reading.records import origin
from newsmill.transforms.stages.reading.units import chunks, read_plan
from newsmill.transforms.stages.steps import ActiveSteps
from newsmill.transforms.text import TEXT_FIELDS
from newsmill.transforms.text.languages import language
from newsmill.transforms.tools.inspection.texts import plain
from newsmill.transforms.tools.inspection.texts.text import Text, verbatim

_SETTINGS = Settings()
_ID_LENGTH = 64


def holds_records(path: str) -> bool:
    return os.path.isfile(path) and bool(
        kind_of(os.path.abspath(path), _SETTINGS.source, named=False)
    )


def read_records(path: str, lang: str | None) -> Iterator[Text]:
    """The texts of a file's records. `lang` stands in for a record's own."""
    if (finished := _finished_texts(path)) is None:
        yield from _articles(path, lang)
        return
    for where, record in finished:
        own = lang or language(str(record.get("lang") or ""))
        yield verbatim(_name(f"{path}, {where}", record.get("id")), own, record["text"] or "")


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
    """Whether these fields hold a finished text. A title beside it is in that text already."""
    columns = map_columns(fields, {}).columns
    return columns.get("content") == ("text",) and "description" not in columns


def _name(where: str, record_id: object) -> str:
    # A feed's ids are often long links.
    shown = f"{record_id}"[:_ID_LENGTH] + "…" * (len(f"{record_id}") > _ID_LENGTH)
    return where if record_id is None else f"{where} (id {shown})"


def _articles(path: str, lang: str | None) -> Iterator[Text]:
    rows = with_text = 0
    for record in _records(path):
        rows += 1
        with_text += bool(record["reason"] or any(record[name] for name in TEXT_FIELDS))
        name, key = _name(origin(record), record["id"]), bytes.fromhex(record["doc_id"])
        yield Text(name, lang or record["lang"], key, partial(_text, record))
    if rows and not with_text:
        raise InputError(
            f"{path} has no field for a text, such as text, title or content. "
            "To take a file as plain text, name - and send it to standard input."
        )


def _records(path: str) -> Iterator[dict[str, Any]]:
    """A file's records, each with its clean `text` or else a `reason`."""
    cleaner = Cleaner(_SETTINGS, ActiveSteps.every())
    with read_plan(discover([path], os.devnull, _SETTINGS.source), _SETTINGS.source, {}) as plan:
        for unit in plan.units:
            for chunk in chunks(unit, _SETTINGS.source):
                rows = replace(rows_of(chunk, unit.source.name, {}, ""), source=path)
                batch = cleaner.clean([rows], RowCounts(), Samples())
                texts = iter(batch.drafts["text"].to_pylist())
                for record in batch.records.to_pylist():
                    yield record if record["reason"] else record | {"text": next(texts)}


def _text(record: dict[str, Any]) -> str:
    if record["reason"]:
        raise InputError(f"{origin(record)} cannot be read: {record['fault']}")
    return str(record["text"])
