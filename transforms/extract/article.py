"""From one source row to a cleaned article, or to the reason why there is none."""

from datetime import datetime
from typing import NamedTuple

from newsmill.transforms import hashing
from newsmill.transforms.corpus.splits import hashed_split
from newsmill.transforms.dedupe.links import canonical_link
from newsmill.transforms.extract.record import Record, Rejection
from newsmill.transforms.settings.corpus import SplitSettings
from newsmill.transforms.text.compose import clean_article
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
    title: str | None
    text: str
    link_key: bytes | None
    title_key: bytes | None
    text_key: bytes


def read_article(record: Record, shares: SplitSettings) -> Article | Rejection:
    labels = (record.doc_id, record.id, record.link, record.lang, record.feed)
    cleaned = clean_article(record.title, record.description, record.content)
    text = cleaned.text
    text_key = _key(fold(text))
    if text_key is None:
        return Rejection(*labels, "empty", None)

    link_key = _key(canonical_link(record.link or ""))
    return Article(
        *labels,
        record.published,
        record.split or hashed_split(link_key or text_key, shares),
        len(text),
        len(text.encode()),
        cleaned.title or None,
        text,
        link_key,
        _key(fold(cleaned.title)),
        text_key,
    )


def _key(text: str) -> bytes | None:
    return hashing.key(text) if text else None
