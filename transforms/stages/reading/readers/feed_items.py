"""The items of RSS, Atom and JSON Feed, as rows."""

import io
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from newsmill.transforms.stages.reading.columns import Layout, Mapper
from newsmill.transforms.stages.reading.marks import PLAIN, Mark
from newsmill.transforms.stages.reading.nested import HALF_CHARACTER
from newsmill.transforms.stages.reading.readers.broken_xml import Item, Pieces
from newsmill.transforms.stages.reading.readers.jsonl import DECODER
from newsmill.transforms.stages.reading.readers.lines import raw_hash
from newsmill.transforms.stages.reading.rows import Row, tidy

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
_ATOM_FIELDS = {"title": "title", "summary": "description", "content": "content"}
_SAYS_TEXT = re.compile(r"""<(?:\w+:)?(title|summary|content)\s[^<>]*?\btype=["']text["']""")
# A text that quotes HTML does not open with a block of it, and has no entity joined to a word.
_ENTITY = r"&(?![lg]t;)#?\w{2,8};"
_SURELY_HTML = re.compile(
    rf"\A<(?:p|div|figure|img|table|[ou]l|h\d)(?:\s[^<>]*>|>[^ ]).*</\w+>"
    rf"|[^\W\d]{_ENTITY}|{_ENTITY}\w",
    re.DOTALL,
)
_SOME_HTML = re.compile(r"&#?\w+;|</\w|<(?:br|img|p)\b")

# The values of an item's fields, and what else the feed says about them.
Values = tuple[dict[str, Any], Mark]


def parse_xml(data: bytes, first_item: int, mapper: Mapper) -> Iterator[Row]:
    layout = cache(Layout(_XML_COLUMNS, notes=mapper(()).notes).marked)
    for number, found in enumerate(_items(data.decode()), first_item):
        if isinstance(found, Item):
            written = "".join(found.written)
            fault = f"{found.fault or 'its XML cannot be read'}: {' '.join(written[:200].split())}"
            yield Row(number, {}, layout(Mark.NONE), fault, raw_hash(written.encode()))
            continue
        (values, marks), former = found
        yield _row(number, values, layout(marks))._replace(former=former and _fields(former))


def _items(xml: str) -> Iterator[tuple[Values, dict[str, Any] | None] | Item]:
    """Each item's values, with those that release 0.1 read; or the item, if it cannot be read."""
    pieces = Pieces(xml)
    declared = {_ATOM_FIELDS[name] for name in _SAYS_TEXT.findall(xml)}
    if pieces.is_well_formed and not pieces.has_runaway and (whole := _parsed(xml)):
        for entry in whole.entries:
            values = _values(entry, whole, declared)
            yield values, _as_formerly(entry, values[0])
        return
    feed = _parsed("".join(pieces.rest.mended)) or _parsed("")
    former_feed = _parsed("".join(pieces.rest.written) + "&") or feed
    # Should the parser find an item where we found none, it is not lost.
    yield from ((_values(entry, feed, declared), None) for entry in feed.entries)
    for item in pieces.items:
        mended = None if item.fault else _parsed(pieces.as_feed(item.mended))
        found = [_values(entry, feed, declared) for entry in (mended.entries if mended else ())]
        has_body = any(values["description"] or values["content"] for values, _ in found)
        if not found or (item.has_body and not has_body):
            yield item
            continue
        # The stray & calls up the lenient parser, which used to read all of such a feed.
        lenient = _parsed(pieces.as_feed(item.written) + "&")
        formers = iter(lenient.entries if lenient else ())
        for values in found:
            was = next(formers, None)
            former = was and _as_formerly(was, _values(was, former_feed, declared)[0])
            yield values, former


def _parsed(xml: str) -> Any:
    """What feedparser makes of a feed, or None if it fails."""
    import feedparser

    try:
        # As a stream: given text, feedparser would try it as an address or a file's name.
        stream = io.BytesIO(xml.encode())
        return feedparser.parse(stream, sanitize_html=False, resolve_relative_uris=False)
    except (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError):
        return None


def _values(entry: Any, parsed: Any, declared: set[str]) -> Values:
    item, feed = dict(entry), parsed.feed
    own = [link.get("href") for link in feed.get("links", ()) if link.get("rel") == "self"]
    content = max(item.get("content", [{}]), key=lambda each: len(each.get("value", "")))
    summary = item.get("summary_detail", {})
    # Without a summary of its own, feedparser repeats the content there.
    description = item.get("summary") if summary or not content else None
    values = {
        "id": item.get("id"),
        "link": _link(item, feed.get("title_detail", {}).get("base")),
        "lang": item.get("language"),
        "title": item.get("title"),
        "description": description or (None if content else item.get("blurb")),
        "content": content.get("value"),
        "published": item.get("published") or item.get("updated") or item.get("created"),
        "feed": next(filter(None, [*own, feed.get("link"), feed.get("title")]), None),
    }
    details = {"content": content, "description": summary, "title": item.get("title_detail", {})}
    languages = (detail.get("language") for detail in (*details.values(), feed))
    is_atom = parsed.get("version", "").startswith("atom")
    plain = {
        field: field in declared
        for field, detail in details.items()
        if is_atom and detail.get("type") == "text/plain"
    }
    return _marked(values, plain, next(filter(None, languages), None))


def _link(item: dict[str, Any], base: str | None) -> str | None:
    """An item's own link. feedparser fills a gap with the id or the feed's base, which recur."""
    link: str = item.get("link") or ""
    is_given = any(each.get("href") == link for each in item.get("links", ()))
    return None if (_may_be_an_id(item) and not is_given) or link == base else link


def _may_be_an_id(item: dict[str, Any]) -> bool:
    return bool(item.get("guidislink")) and "://" not in (item.get("link") or "")


def _as_formerly(entry: Any, values: dict[str, Any]) -> dict[str, Any]:
    return values | {"link": None} if _may_be_an_id(entry) else values


def parse_json(data: bytes, first_item: int, mapper: Mapper) -> Iterator[Row]:
    feed = DECODER.decode(data.decode())
    columns = _JSON_COLUMNS | {"feed": _XML_COLUMNS["feed"]}
    layout = cache(Layout(columns, notes=mapper(()).notes).marked)
    name = feed.get("feed_url") or feed.get("home_page_url") or feed.get("title")
    for number, item in enumerate(feed["items"], first_item):
        if not isinstance(item, dict):
            hashed = raw_hash(ascii(item).encode())
            yield Row(number, {}, layout(Mark.NONE), "not an object", hashed)
            continue
        values = {
            field: next(filter(None, map(item.get, keys)), None)
            for field, keys in _JSON_COLUMNS.items()
        }
        plain = {"title": False, "description": False}
        plain |= {} if item.get("content_html") else {"content": True}
        values, marks = _marked(values | {"feed": name}, plain, feed.get("language"))
        yield _row(number, values, layout(marks))


def _marked(values: dict[str, Any], plain: dict[str, bool], language: object) -> Values:
    """The values with the feed's `language`, and their marks.

    `plain` has the fields that should be plain text, and whether the feed says so itself. Where
    only the standard does, many feeds send HTML all the same.
    """
    marks = Mark.NONE
    for field, is_declared in plain.items():
        text = str(values[field]).strip()
        if not (_SURELY_HTML if is_declared else _SOME_HTML).search(text):
            marks |= PLAIN[field]
    if not str(values["lang"] or "").strip() and isinstance(language, str):
        return values | {"lang": language}, marks | Mark.LANGUAGE_OF_FEED
    return values, marks


def _fields(values: dict[str, Any]) -> dict[str, str]:
    return {
        field: text
        for field, value in values.items()
        if isinstance(value, str) and (text := tidy(HALF_CHARACTER.sub("", value)))
    }


def _row(number: int, values: dict[str, Any], layout: Layout) -> Row:
    for field, value in values.items():
        if value and not isinstance(value, str):
            fault = f"{field} is neither text nor a number"
            return Row(number, _fields(values), layout, fault, raw_hash(ascii(values).encode()))
    return Row(number, _fields(values), layout)
