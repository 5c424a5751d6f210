"""What kind of source a file is, by its name and its first bytes."""

import posixpath
import re
from typing import Literal

from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.columns import map_columns
from newsmill.transforms.stages.reading.readers import feeds
from newsmill.transforms.stages.reading.readers.csv_header import find_header
from newsmill.transforms.stages.reading.readers.encodings import marked_encoding
from newsmill.transforms.stages.reading.readers.streams import COMPRESSED_ENDING, DAMAGE, unpacked

Kind = Literal["JSON", "CSV", "Parquet", "Arrow", "feed", "SQLite", "DuckDB", "PostgreSQL"]

READABLE = (
    "newsmill reads JSON Lines, JSON, CSV, TSV, Parquet, Arrow, RSS, Atom, "
    "SQLite and DuckDB files, and s3:// and postgresql:// addresses"
)

_BY_ENDING: dict[str, Kind] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "JSON"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "CSV"),
    **dict.fromkeys((".parquet", ".pq"), "Parquet"),
    **dict.fromkeys((".arrow", ".arrows", ".feather", ".ipc"), "Arrow"),
}
# These may as well be a site map, an error page or Windows' thumbnails.
_MAYBE = (".xml", ".rss", ".rdf", ".atom", ".db", ".db3", ".sqlite", ".sqlite3", ".duckdb", ".ddb")
_BY_START: dict[Kind, re.Pattern[bytes]] = {
    "SQLite": re.compile(b"SQLite format 3\0"),
    "DuckDB": re.compile(b".{8}DUCK..\0", re.DOTALL),
    "Parquet": re.compile(b"PAR1"),
    "Arrow": re.compile(b"ARROW1|\xff\xff\xff\xff"),
}
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_HEAD_BYTES = 1 << 16


def kind_of(path: str, settings: SourceSettings, *, named: bool) -> Kind | None:
    """A file that the user `named` is looked into whatever its ending."""
    ending = posixpath.splitext(COMPRESSED_ENDING.sub("", path.lower()))[1]
    if ending in _BY_ENDING:
        return _BY_ENDING[ending]
    if not named and ending not in _MAYBE:
        return None
    try:
        with unpacked(path) as stream:
            head = stream.read(_HEAD_BYTES)
    except DAMAGE:
        # Reading it will say what is wrong.
        return "feed"
    for kind, start in _BY_START.items():
        if start.match(head):
            return kind
    text = head.decode(marked_encoding(head) or "utf-8", "replace").lstrip("\ufeff")
    if _JSON.match(text):
        return "JSON"
    if feeds.ROOT.search(text):
        return "feed"
    header = find_header(text.encode(), settings) if named else None
    return "CSV" if header and map_columns(header.names, settings.columns).has_text else None
