"""The kinds of source, and which of them a file is."""

import posixpath
from typing import Protocol

from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.readers import columnar, csv_files, feeds, json_files
from newsmill.transforms.stages.reading.readers.databases import duck, postgres, sqlite
from newsmill.transforms.stages.reading.readers.encodings import marked_encoding
from newsmill.transforms.stages.reading.readers.reader import Head, Reader
from newsmill.transforms.stages.reading.readers.streams import COMPRESSED_ENDING, DAMAGE, unpacked

# Those that recognize a file most surely come first.
READERS = (
    postgres.READER,
    sqlite.READER,
    duck.READER,
    columnar.PARQUET,
    columnar.ARROW,
    json_files.READER,
    feeds.READER,
    csv_files.READER,
)

READABLE = (
    "newsmill reads JSON Lines, JSON, CSV, TSV, Parquet, Arrow, RSS, Atom, "
    "SQLite and DuckDB files, and s3:// and postgresql:// addresses"
)

# Only a benchmark can be this, with an item a line.
PLAIN_TEXT = "plain text"

_HEAD_BYTES = 1 << 16


class Recognizer(Protocol):
    def __call__(self, path: str, settings: SourceSettings, *, named: bool) -> str | None: ...


def reader_of(kind: str) -> Reader:
    return next(reader for reader in READERS if reader.kind == kind)


def kind_or_plain_text(path: str, settings: SourceSettings, *, named: bool) -> str | None:
    """Like `kind_of`, but a .txt file is plain text, and so is a named one of no other kind."""
    if COMPRESSED_ENDING.sub("", path.lower()).endswith(".txt"):
        return PLAIN_TEXT
    return kind_of(path, settings, named=named) or (PLAIN_TEXT if named else None)


def kind_of(path: str, settings: SourceSettings, *, named: bool) -> str | None:
    """The kind of a file, if it is a source. One that the user `named` may have any ending."""
    ending = posixpath.splitext(COMPRESSED_ENDING.sub("", path.lower()))[1]
    for reader in READERS:
        if ending in reader.endings:
            return reader.kind
    if not named and not any(ending in reader.doubtful_endings for reader in READERS):
        return None
    try:
        with unpacked(path) as stream:
            data = stream.read(_HEAD_BYTES)
    except DAMAGE:
        # Reading it will say what is wrong.
        return feeds.READER.kind
    text = data.decode(marked_encoding(data) or "utf-8", "replace").lstrip("\ufeff")
    head = Head(data, text, named, settings)
    return next((reader.kind for reader in READERS if reader.recognizes(head)), None)
