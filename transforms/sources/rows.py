"""What every source format hands over."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

TEXT_FIELDS = ("title", "description", "content")
FIELDS = ("id", "link", "lang", *TEXT_FIELDS, "published", "feed", "split")

# Sources are cut into chunks of about this size, which cores then share.
CHUNK_BYTES = 2 << 20


class Row(NamedTuple):
    """The fields of `FIELDS` that have a value, as text."""

    number: int
    fields: dict[str, str]
    unread_fields: frozenset[str] = frozenset()
    fault: str | None = None


class Chunk(NamedTuple):
    first_row: int
    data: bytes


@dataclass(frozen=True)
class Format:
    """Cutting is sequential and cheap; parsing is dear, and happens a chunk at a time."""

    row_noun: str
    cut: Callable[[str], Iterator[Chunk]]
    parse: Callable[[Chunk], Iterator[Row]]


def field_name(column: str) -> str | None:
    """The field that a source's column fills, whatever its case."""
    name = column.strip().lower()
    return name if name in FIELDS else None


def partition_fields(path: str) -> dict[str, str]:
    """A partitioned export keeps some columns only in its folders' names.

    >>> partition_fields("/export/split=val/lang=ja/year=2026/part-0.parquet")
    {'split': 'val', 'lang': 'ja'}
    """
    pairs = [folder.partition("=") for folder in path.split("/")[:-1]]
    return {
        field: unquote(value)
        for column, _, value in pairs
        if (field := field_name(column)) and value not in ("", "__HIVE_DEFAULT_PARTITION__")
    }
