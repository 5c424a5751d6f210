"""From one source row to its identity and labels, or to the reason why it has none."""

from datetime import datetime
from typing import NamedTuple

from newsmill.transforms import hashing
from newsmill.transforms.extract.dates import timestamp
from newsmill.transforms.extract.languages import UNDETERMINED, clean_sample, detect, language
from newsmill.transforms.extract.values import key_text, named_split
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.sources.rows import Row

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


def identify(row: Row) -> str:
    """The row's `doc_id`. Cheap, since most rows of a later run need nothing else.

    Labels count by their value, because each kind of source spells them in its own way.
    Stored corpora know their rows by this, so it must stay as it is.
    """
    field = row.fields.get
    published, split = _published(row), field("split", "")
    texts = [
        key_text(field("id", "")),
        field("link", ""),
        language(field("lang", "")),
        field("title", ""),
        field("description", ""),
        field("content", ""),
        published.isoformat() if published else "",
        key_text(field("feed", "")),
        split and (named_split(split) or split),
    ]
    return hashing.identity([*texts, row.raw_hash] if row.fault else texts)


def read_record(row: Row, doc_id: str, settings: SourceSettings) -> Record | Rejection:
    field = row.fields.get
    lang = language(field("lang", ""))
    given_split = field("split", "")
    split = named_split(given_split)
    reason, detail = _fault(row, settings)
    if not reason and given_split and not split:
        reason, detail = "malformed", f"split is {given_split[:40]!r}, not train, val or test"
    is_blank = False
    if not reason and lang == UNDETERMINED:
        sample = clean_sample(row.fields)
        lang, is_blank = detect(sample), not sample
    # A row without any text is dropped as empty, whichever languages are wanted.
    if not reason and settings.languages and lang not in settings.languages and not is_blank:
        reason, detail = "language", f"{lang} is not in source.languages"
    row_id, link, feed = key_text(field("id", "")), field("link", ""), key_text(field("feed", ""))
    if reason == "too_long":
        row_id, link, feed = row_id[:_LABEL_LENGTH], link[:_LABEL_LENGTH], feed[:_LABEL_LENGTH]
    labels = (doc_id, row_id or None, link or None, lang, feed or None)
    if reason:
        return Rejection(*labels, reason, detail)
    texts = (field("title", ""), field("description", ""), field("content", ""))
    return Record(*labels, _published(row), split, *texts)


def _fault(row: Row, settings: SourceSettings) -> tuple[str | None, str | None]:
    if row.fault:
        return "too_long" if row.too_long else "malformed", row.fault
    values, most = row.fields.values(), settings.max_article_bytes
    # A character has at most four bytes, so nearly no row needs encoding.
    if 4 * sum(map(len, values)) > most and sum(len(each.encode()) for each in values) > most:
        return "too_long", f"longer than source.max_article_bytes, {most:,}"
    return None, None


def _published(row: Row) -> datetime | None:
    """To the second, which is all that most formats keep."""
    moment = timestamp(row.fields["published"]) if "published" in row.fields else None
    return moment.replace(microsecond=0) if moment and moment.microsecond else moment
