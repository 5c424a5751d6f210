"""From one source row to its identity and labels, or to the reason why it has none."""

from datetime import datetime
from typing import NamedTuple

from newsmill.transforms import hashing
from newsmill.transforms.extract import values
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.sources.rows import FIELDS, Row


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


def identify(row: Row) -> str:
    """The row's `doc_id`. Cheap, since most rows of a later run need nothing else.

    The date counts by its value, because typed sources have no spelling for it.
    """
    fields = row.fields
    if published := _published(row):
        fields = fields | {"published": published.isoformat()}
    texts = [fields.get(name, "") for name in FIELDS]
    return hashing.identity([*texts, row.fault] if row.fault else texts)


def read_record(row: Row, doc_id: str, settings: SourceSettings) -> Record | Rejection:
    field = row.fields.get
    labels = (doc_id, field("id"), field("link"), values.language(field("lang", "")), field("feed"))
    fault, split = row.fault, None
    if given := field("split", "").strip():
        split = values.named_split(given)
        if not split:
            fault = f"split is {given!r}, not train, val or test"
    if fault:
        return Rejection(*labels, "malformed", fault)
    texts = (field("title", ""), field("description", ""), field("content", ""))
    return Record(*labels, _published(row), split, *texts)


def _published(row: Row) -> datetime | None:
    return values.timestamp(row.fields["published"]) if "published" in row.fields else None
