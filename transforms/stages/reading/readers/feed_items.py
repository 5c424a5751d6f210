"""The items of RSS, Atom and JSON Feed, as rows."""

import io
from collections.abc import Iterator
from typing import Any

from newsmill.transforms.stages.reading.columns import Layout, Mapper
from newsmill.transforms.stages.reading.readers.jsonl import DECODER, HALF_CHARACTER
from newsmill.transforms.stages.reading.readers.lines import raw_hash
from newsmill.transforms.stages.reading.rows import Row, tidy
from newsmill.transforms.text.languages import belies

_XML_COLUMNS = {
    "id": ("guid", "id"),
    "link": ("link",),
    "lang": ("language", "xml:lang"),
    "title": ("title",),
    "description": ("description", "summary"),
    "content": ("content:encoded", "content"),
    "published": ("pubDate", "published", "dc:date", "updated"),
    "feed": ("the feed's address", "its title"),
}
_JSON_COLUMNS = {
    "id": ("id",),
    "link": ("url", "external_url"),
    "lang": ("language",),
    "title": ("title",),
    "description": ("summary",),
    "content": ("content_html", "content_text"),
    "published": ("date_published", "date_modified"),
}


def parse_xml(data: bytes, first_item: int, mapper: Mapper) -> Iterator[Row]:
    import feedparser

    # As a stream: given bytes, feedparser would try them as a file's name.
    parsed = feedparser.parse(io.BytesIO(data), sanitize_html=False, resolve_relative_uris=False)
    feed, layout = parsed.feed, Layout(_XML_COLUMNS, notes=mapper(()).notes)
    own = [link.get("href") for link in feed.get("links", ()) if link.get("rel") == "self"]
    name = next(filter(None, [*own, feed.get("link"), feed.get("title")]), None)
    for number, entry in enumerate(parsed.entries, first_item):
        item = dict(entry)
        content = max(item.get("content", [{}]), key=lambda each: len(each.get("value", "")))
        summary = item.get("summary_detail", {})
        # Without a summary of its own, feedparser repeats the content there.
        description = item.get("summary") if summary or not content else None
        details = [content, summary, item.get("title_detail", {}), feed]
        values = {
            "id": item.get("id"),
            "link": _link(item, feed.get("title_detail", {}).get("base")),
            "lang": item.get("language"),
            "title": item.get("title"),
            "description": description or (None if content else item.get("blurb")),
            "content": content.get("value"),
            "published": item.get("published") or item.get("updated") or item.get("created"),
            "feed": name,
        }
        languages = (detail.get("language") for detail in details)
        yield _row(number, values, layout, next(filter(None, languages), None))


def _link(item: dict[str, Any], base: str | None) -> str | None:
    """An item's own link. feedparser fills a gap with the id or the feed's base, which recur."""
    link: str = item.get("link") or ""
    is_only_an_id = item.get("guidislink") and "://" not in link
    return None if is_only_an_id or link == base else link


def parse_json(data: bytes, first_item: int, mapper: Mapper) -> Iterator[Row]:
    feed = DECODER.decode(data.decode())
    layout = Layout(_JSON_COLUMNS | {"feed": _XML_COLUMNS["feed"]}, notes=mapper(()).notes)
    name = feed.get("feed_url") or feed.get("home_page_url") or feed.get("title")
    for number, item in enumerate(feed["items"], first_item):
        if not isinstance(item, dict):
            yield Row(number, {}, layout, "not an object", raw_hash(ascii(item).encode()))
            continue
        values = {
            field: next(filter(None, map(item.get, keys)), None)
            for field, keys in _JSON_COLUMNS.items()
        }
        yield _row(number, values | {"feed": name}, layout, feed.get("language"))


def _row(number: int, values: dict[str, Any], layout: Layout, language: object) -> Row:
    fields = {
        field: text
        for field, value in values.items()
        if isinstance(value, str) and (text := tidy(HALF_CHARACTER.sub("", value)))
    }
    for field, value in values.items():
        if value and not isinstance(value, str):
            fault = f"{field} is neither text nor a number"
            return Row(number, fields, layout, fault, raw_hash(ascii(values).encode()))
    # Blog software says en-US until it is told otherwise.
    if "lang" not in fields and isinstance(language, str) and not belies(fields, language):
        fields["lang"] = language
    return Row(number, fields, layout)
