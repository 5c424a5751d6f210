"""From one source row to a cleaned article, or to the reason why there is none."""

from datetime import datetime
from typing import NamedTuple

from newsmill.transforms import hashing
from newsmill.transforms.dedupe.links import canonical_link
from newsmill.transforms.extract import values
from newsmill.transforms.settings import SplitSettings
from newsmill.transforms.sources.rows import FIELDS, Row
from newsmill.transforms.text.compose import article_text
from newsmill.transforms.text.fold import fold


class Article(NamedTuple):
    doc_id: str
    id: str | None
    link: str | None
    lang: str
    feed: str | None
    published: datetime | None
    split: str
    n_chars: int
    n_bytes: int
    text: str
    link_key: bytes | None
    title_key: bytes | None
    text_key: bytes


class Rejection(NamedTuple):
    doc_id: str | None
    id: str | None
    link: str | None
    lang: str
    feed: str | None
    reason: str
    detail: str | None


def read_article(row: Row, shares: SplitSettings) -> Article | Rejection:
    field = row.fields.get
    published = values.timestamp(row.fields["published"]) if "published" in row.fields else None
    labels = (field("id"), field("link"), values.language(field("lang", "")), field("feed"))

    fault, split = row.fault, None
    if given := field("split", "").strip():
        split = values.named_split(given)
        if not split:
            fault = f"split is {given!r}, not train, val or test"
    if fault:
        return Rejection(None, *labels, "malformed", fault)

    doc_id = _identity(row.fields, published)
    title, text = article_text(field("title", ""), field("description", ""), field("content", ""))
    text_key = _key(fold(text))
    if text_key is None:
        return Rejection(doc_id, *labels, "empty", None)

    link_key = _key(canonical_link(field("link", "")))
    return Article(
        doc_id,
        *labels,
        published,
        split or values.hashed_split(link_key or text_key, shares),
        len(text),
        len(text.encode()),
        text,
        link_key,
        _key(fold(title)),
        text_key,
    )


def _identity(fields: dict[str, str], published: datetime | None) -> str:
    """The date counts by its value, because typed sources have no spelling for it."""
    if published:
        fields = fields | {"published": published.isoformat()}
    return hashing.identity([fields.get(name, "") for name in FIELDS])


def _key(text: str) -> bytes | None:
    return hashing.key(text) if text else None
