"""Feeds as they are served: RSS, Atom and JSON Feed. A file is one chunk."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

from newsmill.transforms.errors import InputError
from newsmill.transforms.extract.languages import belies
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.sources import encodings
from newsmill.transforms.sources.columns import Layout, Mapper
from newsmill.transforms.sources.jsonl import DECODER, HALF_CHARACTER
from newsmill.transforms.sources.lines import raw_hash
from newsmill.transforms.sources.rows import Chunk, Row, tidy
from newsmill.transforms.sources.streams import blocks, cut_short

ROOT = re.compile(r"<(?:\w+:)?(?:rss|feed|RDF)[\s>]")

_MOST_BYTES = 256 << 20
_DECLARED = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_END = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF)\s*>")
# Only entities that stand for a few plain characters: none that refers to anything.
_PLAIN_ENTITY = re.compile(r'<!ENTITY\s+\w+\s+"(?:&#\w{1,8};|[^&"<>%]{0,100})"\s*>')
_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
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


def cut_xml(path: str, settings: SourceSettings) -> Iterator[Chunk]:
    text = _decoded(_whole(path, blocks(path)), settings.encoding)
    root = ROOT.search(text)
    if not root:
        raise InputError(f"{path} is no RSS or Atom feed. Fetch it again, or leave it out.")
    entities = "\n".join(_PLAIN_ENTITY.findall(text, 0, root.start()))
    prologue = f"<!DOCTYPE feed [\n{entities}\n]>\n" if entities else ""
    data = (prologue + _CONTROLS.sub("", text[root.start() :])).encode(errors="replace")
    notes = () if _END.search(text) else (f"{path} is cut short, and is read as far as it goes.",)
    yield Chunk("xml feed", "item", 1, data, notes)


def cut_json(path: str, text: Iterable[bytes]) -> Iterator[Chunk]:
    data = _whole(path, text)
    try:
        feed = DECODER.decode(data.decode())
    except (ValueError, RecursionError) as error:
        raise cut_short(path, error) from None
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise InputError(f"{path} is no JSON Feed: it has no list of items.")
    yield Chunk("json feed", "item", 1, data)


def _whole(path: str, parts: Iterable[bytes]) -> bytes:
    data = bytearray()
    for part in parts:
        data += part
        if len(data) > _MOST_BYTES:
            raise InputError(f"{path} is a feed of over {_MOST_BYTES >> 20} MB. Split it.")
    return bytes(data)


def _decoded(data: bytes, fallback: str) -> str:
    """What a feed declares is often wrong, so the bytes are asked first."""
    declared = _DECLARED.search(data, 0, 1000)
    try:
        name = encodings.widest(declared[1].decode().lower().removeprefix("x-")) if declared else ""
        "".encode(name or "utf-8")
    except (LookupError, ValueError):
        name = ""
    if marked := encodings.marked_encoding(data):
        name = marked
    elif encodings.is_utf8(data) and not name.startswith("iso2022"):
        name = "utf-8"
    elif not name or name.startswith(("utf", "ascii")):
        name = fallback or encodings.legacy_encoding(data) or "cp1252"
    return data.decode(name, _STRAY_BYTES if name in ("utf-8", "cp1252") else "replace")


def _as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("latin-1"), error.end


_STRAY_BYTES = "newsmill-latin-1"
codecs.register_error(_STRAY_BYTES, _as_western)


def parse_xml(data: bytes, first_item: int, mapper: Mapper) -> Iterator[Row]:
    import feedparser

    # As a stream: given bytes, feedparser would try them as a file's name.
    parsed = feedparser.parse(io.BytesIO(data), sanitize_html=False, resolve_relative_uris=False)
    feed, layout = parsed.feed, Layout(_XML_COLUMNS, notes=mapper(()).notes)
    own = [link.get("href") for link in feed.get("links", ()) if link.get("rel") == "self"]
    name = next(filter(None, [*own, feed.get("link"), feed.get("title")]), None)
    for number, entry in enumerate(parsed.entries, first_item):
        item = dict(entry)
        # A podcast's plain summary is listed beside the article.
        content = max(item.get("content", [{}]), key=lambda each: len(each.get("value", "")))
        summary = item.get("summary_detail", {})
        details = [content, summary, item.get("title_detail", {}), feed]
        values = {
            "id": item.get("id"),
            "link": item.get("link"),
            "lang": item.get("language"),
            "title": item.get("title"),
            # Without a summary of its own, feedparser repeats the content there.
            "description": item.get("summary") if summary or not content else None,
            "content": content.get("value"),
            "published": item.get("published") or item.get("updated") or item.get("created"),
            "feed": name,
        }
        languages = (detail.get("language") for detail in details)
        yield _row(number, values, layout, next(filter(None, languages), None))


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
