"""Feeds as they are served: RSS, Atom and JSON Feed. A file is one chunk."""

import codecs
import re
from collections.abc import Iterable, Iterator

from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.readers import encodings, feed_items
from newsmill.transforms.stages.reading.readers.broken_xml import without_controls
from newsmill.transforms.stages.reading.readers.jsonl import DECODER
from newsmill.transforms.stages.reading.readers.reader import Parser, Reader
from newsmill.transforms.stages.reading.readers.streams import blocks, cut_short
from newsmill.transforms.stages.reading.rows import Chunk

ROOT = re.compile(r"<(?:\w+:)?(?:rss|feed|RDF)[\s>]")

_MOST_BYTES = 256 << 20
_DECLARED = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_END = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF)\s*>")
# Only entities that stand for a few plain characters: none that refers to anything.
_PLAIN_ENTITY = re.compile(r'<!ENTITY\s+\w+\s+"(?:&#\w{1,8};|[^&"<>%]{0,100})"\s*>')
# feedparser would take a podcast's blurb or a picture's caption for the description or the content.
_ASIDE = re.compile(r"<(/?)(?:itunes:summary|media:description)\b[^<>]*?(/?)>")


def cut_xml(path: str, settings: SourceSettings) -> Iterator[Chunk]:
    text = _decoded(_whole(path, blocks(path)), settings.encoding)
    root = ROOT.search(text)
    if not root:
        raise InputError(f"{path} is no RSS or Atom feed. Fetch it again, or leave it out.")
    entities = "\n".join(_PLAIN_ENTITY.findall(text, 0, root.start()))
    prologue = f"<!DOCTYPE feed [\n{entities}\n]>\n" if entities else ""
    body = _ASIDE.sub(r"<\1blurb\2>", without_controls(text[root.start() :]))
    data = (prologue + body).encode(errors="replace")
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


def _whole(path: str, stream: Iterable[bytes]) -> bytes:
    data = bytearray()
    for block in stream:
        data += block
        if len(data) > _MOST_BYTES:
            raise InputError(f"{path} is a feed of over {_MOST_BYTES >> 20} MB. Split it.")
    return bytes(data)


def _decoded(data: bytes, fallback: str) -> str:
    """Decode a feed. The encoding that it declares is often wrong, so its bytes count first."""
    declared = _DECLARED.search(data, 0, 1000)
    try:
        name = encodings.widest(declared[1].decode().lower().removeprefix("x-")) if declared else ""
        "".encode(name or "utf-8")
    except (LookupError, ValueError):
        name = ""
    if marked := encodings.marked_encoding(data):
        name = marked
    elif encodings.is_utf8(data) and not name.startswith("iso2022"):
        seven_bit = encodings.seven_bit_encoding(data, fallback) if data.isascii() else None
        name = encodings.widest(seven_bit or "utf-8")
    elif not name or name.startswith(("utf", "ascii")):
        name = fallback or encodings.legacy_encoding(data) or "cp1252"
    return data.decode(name, _STRAY_BYTES if name in ("utf-8", "cp1252") else "replace")


def _as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("latin-1"), error.end


_STRAY_BYTES = "newsmill-latin-1"
codecs.register_error(_STRAY_BYTES, _as_western)


READER = Reader(
    "feed",
    # These may as well be a site map or an error page.
    doubtful_endings=(".xml", ".rss", ".rdf", ".atom"),
    recognizes=lambda head: ROOT.search(head.text),
    cut=cut_xml,
    parsers=(Parser("xml feed", feed_items.parse_xml),),
)
