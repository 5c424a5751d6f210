"""From one record to a draft: an article whose boilerplate and split are still open."""

from datetime import datetime
from typing import NamedTuple

from newsmill.transforms import hashing
from newsmill.transforms.dedupe.keys import story_keys
from newsmill.transforms.extract.record import Record
from newsmill.transforms.text.compose import Cleaned


class Draft(NamedTuple):
    doc_id: str
    id: str | None
    link: str | None
    lang: str
    feed: str | None
    published: datetime | None
    split: str | None
    title: str | None
    text: str
    raw_key: bytes
    link_key: bytes | None
    title_key: bytes | None
    feed_key: int
    line_keys: list[int]
    with_markup: bool
    raw_chars: int
    markup_chars: int
    repeated_chars: int


def draft_of(record: Record, cleaned: Cleaned) -> Draft:
    raw = (record.title, record.description, record.content)
    raw_chars, plain_chars = sum(map(len, raw)), sum(map(len, cleaned.fields))
    joints = max(0, sum(map(bool, cleaned.fields)) - 1)
    return Draft(
        record.doc_id,
        record.id,
        record.link,
        record.lang,
        record.feed,
        record.published,
        record.split,
        cleaned.title or None,
        cleaned.text,
        hashing.raw_key(raw),
        *story_keys(record.link, record.feed, cleaned.title, cleaned.text),
        cleaned.had_markup,
        raw_chars,
        max(0, raw_chars - plain_chars),
        max(0, plain_chars + joints - len(cleaned.text)),
    )
