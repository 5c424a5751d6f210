"""Files of records: finished texts in a `text` field, or articles as a run reads them."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from newsmill.transforms import storage
from newsmill.transforms.errors import InputError
from newsmill.transforms.extract.pieces import Piece, cut_source, read_plan
from newsmill.transforms.extract.record import Record, identify, read_record
from newsmill.transforms.extract.values import UNDETERMINED, language
from newsmill.transforms.inspection.texts import plain
from newsmill.transforms.inspection.texts.text import Text, known_or_guessed, verbatim
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.sources.discover import discover, format_of
from newsmill.transforms.sources.rows import TEXT_FIELDS
from newsmill.transforms.text.compose import clean_article
from newsmill.transforms.work.scratch import Scratch


def holds_records(path: str) -> bool:
    return format_of(path) is not None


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
            for batch in pq.ParquetFile(file).iter_batches(1_000, columns=columns):
                yield from batch.to_pylist()
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path} cannot be read to its end: {error}") from None


def _finished_texts(path: str) -> Iterable[tuple[str, dict[str, Any]]] | None:
    # A file that is neither is for the article readers to read, or to refuse.
    with suppress(OSError, ValueError, RecursionError, pa.ArrowException):
        if path.lower().endswith(".parquet"):
            schema = pq.read_schema(path)
            if _is_finished(schema.names) and "string" in str(schema.field("text").type):
                columns = [name for name in ("id", "lang", "text") if name in schema.names]
                rows = enumerate(parquet_rows(os.path.abspath(path), columns), 1)
                return ((f"row {number}", row) for number, row in rows)
        elif path.lower().endswith((".jsonl", ".ndjson")):
            with open(path, "rb") as file:
                first = json.loads(next((line for line in file if line.strip()), b""))
            if isinstance(first, dict) and _is_finished(list(first)):
                return ((f"line {number}", row) for number, row in plain.read_objects(path, "text"))
    return None


def _is_finished(fields: list[str]) -> bool:
    return "text" in fields and not {"description", "content"} & set(fields)


def _name(place: str, record_id: object) -> str:
    return place if record_id is None else f"{place} (id {record_id})"


def _articles(path: str, lang: str | None) -> Iterator[Text]:
    settings = SourceSettings()
    with TemporaryDirectory(prefix="newsmill-") as folder:
        sources = discover([path], folder, settings)
        with read_plan(sources, settings, {}) as plan:
            pieces = [
                piece
                for number, unit in enumerate(plan.units)
                for piece in cut_source(Scratch(folder), settings, number, unit)
            ]
        yield from _pieces_articles(path, pieces, lang, settings)


def _pieces_articles(
    path: str, pieces: list[Piece], lang: str | None, settings: SourceSettings
) -> Iterator[Text]:
    rows = with_text = 0
    for piece in pieces:
        for row in piece.rows():
            place = piece.locate(row).replace(os.path.abspath(path), path, 1)
            record = read_record(row, identify(row), settings)
            if not isinstance(record, Record):
                raise InputError(f"{place} cannot be read: {record.detail}")
            rows += 1
            with_text += any(name in row.fields for name in TEXT_FIELDS)
            own = lang or record.lang
            if own == UNDETERMINED:
                own = known_or_guessed(None, record.title + record.description + record.content)
            key = bytes.fromhex(record.doc_id)
            yield Text(_name(place, record.id), own, key, partial(_cleaned, record), record.split)
    if rows and not with_text:
        raise InputError(
            f"{path} has none of the fields text, {', '.join(TEXT_FIELDS)}. "
            "To take a file as plain text, name - and send it to standard input."
        )


def _cleaned(record: Record) -> str:
    return clean_article(record.title, record.description, record.content).text
