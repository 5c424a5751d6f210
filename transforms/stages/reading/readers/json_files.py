"""Telling the shapes of JSON apart by their start, since all of them are called .json."""

import re
from collections.abc import Iterator
from itertools import chain

from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.readers import (
    feed_items,
    feeds,
    json_items,
    jsonl,
    regular_jsonl,
)
from newsmill.transforms.stages.reading.readers.encodings import Text
from newsmill.transforms.stages.reading.readers.lines import most_raw_bytes
from newsmill.transforms.stages.reading.readers.reader import Parser, Reader
from newsmill.transforms.stages.reading.rows import Chunk

_ANY_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_ARRAY = re.compile(rb"\s*\[\s*(?:\{|\]|null\b|\Z)")
_SPREAD_OBJECT = re.compile(rb'\s*\{[ \t\r]*\n\s*"|\s*\{[^\n]*[\[{,][ \t\r]*\n[ \t]+["{]')
_FEED = re.compile(rb'"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org')
_LINES_ENDING = re.compile(r"\.(?:jsonl|ndjson)(?:\.\w+)?$", re.IGNORECASE)
_OBJECT_LINE = re.compile(rb"^\{.*\}\r?$", re.MULTILINE)


def cut(path: str, settings: SourceSettings) -> Iterator[Chunk]:
    text = Text(path, settings.encoding, may_be_western=False)
    for chunk in _by_shape(path, iter(text), most_raw_bytes(settings)):
        yield chunk._replace(notes=text.notes, misread=text.misread)


def _by_shape(path: str, blocks: Iterator[bytes], most: int) -> Iterator[Chunk]:
    head = next(blocks)
    whole = chain([head], blocks)
    if _ARRAY.match(head):
        return json_items.cut(path, whole, most, wrapped=False)
    is_spread = _SPREAD_OBJECT.match(head)
    if is_spread or not _OBJECT_LINE.search(head.lstrip().partition(b"\n")[2]):
        if _FEED.search(head):
            return feeds.cut_json(path, whole)
        if not _LINES_ENDING.search(path) and (start := json_items.wrapped_list(head)):
            inner = chain([head[start:]], blocks)
            return json_items.cut(path, inner, most, wrapped=True)
        if is_spread:
            return json_items.cut(path, whole, most, wrapped=False)
    return jsonl.cut(path, whole, most)


READER = Reader(
    "JSON",
    endings=(".jsonl", ".ndjson", ".json"),
    recognizes=lambda head: _ANY_JSON.match(head.text),
    cut=cut,
    parsers=(
        Parser("json lines", jsonl.parse, regular_jsonl.parse),
        Parser("json feed", feed_items.parse_json),
    ),
)
