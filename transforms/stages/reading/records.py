"""From a source's rows to their identities and labels, or to the reasons why they have none."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns import hashes
from newsmill.transforms.base.columns.texts import (
    TEXT,
    applied,
    by_value,
    columns_of,
    flags,
    or_null,
    replaced,
    text,
)
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.columns import FIELDS
from newsmill.transforms.stages.reading.counts import SourceCounts, count_notable
from newsmill.transforms.stages.reading.dates import timestamps
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.stages.reading.values import key_text, named_split
from newsmill.transforms.text.languages import UNDETERMINED, clean_sample, detect, language

_LABEL_LENGTH = 2_000


class Record(NamedTuple):
    """The three texts are still raw. `split` is the source's, if it gives one."""

    doc_id: str
    id: str | None
    link: str | None
    lang: str
    feed: str | None
    published: datetime | None
    split: str | None
    title: str
    description: str
    content: str


class Rejection(NamedTuple):
    doc_id: str
    id: str | None
    link: str | None
    lang: str
    feed: str | None
    reason: str
    detail: str | None


def identified(tables: Sequence[RowTable]) -> pa.Table:
    """The columns of `Record`, and what `checked` needs. Most rows of a later run end here.

    Labels count by their value, because each kind of source spells them in its own way.
    Stored corpora know their rows by `doc_id`, so it must stay as it is.
    """
    rows = pa.concat_tables(each.as_table() for each in tables).combine_chunks()
    raw = columns_of(rows)
    published = timestamps(raw["published"])
    split = by_value(named_split, raw["split"])
    values = {name: raw[name] for name in FIELDS} | {
        "id": applied(key_text, raw["id"], flags(pc.ends_with(raw["id"], ".0"))),
        "lang": by_value(language, raw["lang"]),
        "published": pc.replace_substring(published.cast(TEXT), " ", "T").fill_null(""),
        "feed": by_value(key_text, raw["feed"]),
        "split": pc.coalesce(split, raw["split"]),
    }
    last = pc.if_else(raw["fault"].is_valid(), raw["raw_hash"], text(None))
    found = {
        "doc_id": hashes.identities([*(values[name] for name in FIELDS), last]),
        **{name: or_null(values[name]) for name in ("id", "link", "feed")},
        "lang": values["lang"],
        "published": published,
        "split": split,
        "unlabelled": pc.equal(values["lang"], text(UNDETERMINED)),
        "unread_date": pc.if_else(published.is_null(), or_null(raw["published"]), text(None)),
        "unread_split": pc.if_else(split.is_null(), or_null(raw["split"]), text(None)),
        "n_bytes": sum(pc.binary_length(raw[name]).to_numpy() for name in FIELDS),
    }
    return pa.table(raw | found)


def checked(records: pa.Table, settings: SourceSettings) -> pa.Table:
    """With the languages that were detected, and a `reason` and `detail` for each rejection."""
    columns = columns_of(records)
    doubtful = flags(columns["unlabelled"]) | (
        columns["n_bytes"].to_numpy() > settings.max_article_bytes
    )
    doubtful |= flags(columns["fault"].is_valid()) | flags(columns["unread_split"].is_valid())
    if settings.languages:
        doubtful |= ~flags(pc.is_in(columns["lang"], pa.array(settings.languages, TEXT)))
    columns |= dict.fromkeys(("reason", "detail"), pa.nulls(records.num_rows, TEXT))
    judged = [_judged(row, settings) for row in records.filter(doubtful).to_pylist()]
    for name in Rejection._fields[1:]:
        columns[name] = replaced(columns[name], doubtful, (row[name] for row in judged))
    return pa.table(columns)


def each_record(
    rows: RowTable, settings: SourceSettings, tally: SourceCounts
) -> Iterator[tuple[str, Record | Rejection]]:
    """Each row's place in its source, and what a first run makes of it."""
    records = checked(identified([rows]), settings)
    tally.count_rows(rows)
    count_notable({rows.source: tally}, records)
    for row in records.to_pylist():
        kind = Rejection if row["reason"] else Record
        yield _place(row), kind._make(map(row.get, kind._fields))


def _place(row: dict[str, Any]) -> str:
    return f"{row['source']}, {row['row_noun']} {row['number']}"


def _judged(row: dict[str, Any], settings: SourceSettings) -> dict[str, Any]:
    reason, detail = _fault(row, settings)
    is_blank = False
    if not reason and row["unlabelled"]:
        sample = clean_sample(row)
        row["lang"], is_blank = detect(sample), not sample
    # A row without any text is dropped as empty, whichever languages are wanted.
    if not reason and settings.languages and row["lang"] not in settings.languages and not is_blank:
        reason, detail = "language", f"{row['lang']} is not in source.languages"
    if reason == "too_long":
        row |= {name: row[name] and row[name][:_LABEL_LENGTH] for name in ("id", "link", "feed")}
    return row | {"reason": reason, "detail": reason and f"{_place(row)}: {detail}"}


def _fault(row: dict[str, Any], settings: SourceSettings) -> tuple[str | None, str | None]:
    if row["fault"]:
        return "too_long" if row["too_long"] else "malformed", row["fault"]
    if row["n_bytes"] > settings.max_article_bytes:
        return "too_long", f"longer than source.max_article_bytes, {settings.max_article_bytes:,}"
    if given := row["unread_split"]:
        return "malformed", f"split is {given[:40]!r}, not train, val or test"
    return None, None
