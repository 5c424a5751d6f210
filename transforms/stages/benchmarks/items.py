"""Reading a benchmark's file into items.

Each line of plain text is an item. Of a row, title, description and content are one item, cleaned
as an article is. Every other text in it is an item of its own, since benchmarks name their columns
freely, and a question may be quoted without its answer.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.base.batches import pack, table_of
from newsmill.transforms.base.columns.texts import TEXT
from newsmill.transforms.corpus.schemas import ITEMS
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.reading.columns import map_columns
from newsmill.transforms.stages.reading.discover import Source
from newsmill.transforms.stages.reading.nested import HALF_CHARACTER, unwrapped
from newsmill.transforms.stages.reading.rows import CHUNK_BYTES, tidy
from newsmill.transforms.stages.reading.whole_rows import WholeRow, whole_rows
from newsmill.transforms.text import TEXT_FIELDS
from newsmill.transforms.text.articles import clean_articles

# A shorter value is a label, and not worth counting as an item that is too short.
_LEAST_CHARACTERS = 12
_SHOWN_OF_A_COLUMN = 40


class _Item(NamedTuple):
    """A text as it is, or the three fields of an article."""

    place: str
    texts: list[str]


def read_items(source: Source) -> Iterator[pa.Table]:
    """Raises for a row that cannot be read, since its copies would stay in the corpus."""
    items = (item for row in whole_rows(source) for item in _items(source, row))
    if not (first := next(items, None)):
        raise InputError(f"{source.name} has no text that could be an item.")
    for some in pack(chain([first], items), lambda item: sum(map(len, item.texts)), CHUNK_BYTES):
        articles = [item.texts for item in some if len(item.texts) > 1]
        fields = (pa.array(each, TEXT) for each in zip(*articles, strict=True))
        composed = iter(clean_articles(*fields).text.to_pylist() if articles else ())
        file = storage.readable_name(source.name)
        rows = [(file, place, next(composed) if more else text) for place, (text, *more) in some]
        yield table_of(rows, ITEMS)


def _items(source: Source, row: WholeRow) -> Iterator[_Item]:
    if row.fault:
        raise InputError(f"{source.name}, {row.place} cannot be read: {row.fault}")
    if isinstance(rest := row.value, str):
        yield from (_Item(row.place, [text]) for text in filter(None, [_whole(rest)]))
        return
    if isinstance(rest, dict):
        rest = dict(rest)
        article = [_taken(rest, names) for names in _article_columns(tuple(rest))]
        if any(article):
            yield _Item(row.place, article)
    for column, text in _texts(rest):
        # An id or a link has no space, and an image has a NUL.
        is_prose = (" " in text or not text.isascii()) and "\0" not in text
        if is_prose and len(text) >= _LEAST_CHARACTERS:
            shown = _whole(column[:_SHOWN_OF_A_COLUMN])
            yield _Item(f"{row.place}, {shown}" if shown else row.place, [_whole(text)])


@lru_cache(maxsize=256)
def _article_columns(names: tuple[str, ...]) -> list[tuple[str, ...]]:
    columns = map_columns(names, {}).columns
    return [columns.get(field, ()) for field in TEXT_FIELDS]


def _taken(row: dict[str, Any], columns: tuple[str, ...]) -> str:
    """Take the first text in these columns out of the row."""
    for column in columns:
        if isinstance(text := unwrapped(row[column]), str) and text.strip():
            del row[column]
            return _whole(text)
    return ""


def _texts(value: Any) -> Iterator[tuple[str, str]]:
    """Each text in a nested value, with the key that is nearest to it."""
    left = [("", value)]
    while left:
        key, value = left.pop()
        if isinstance(value, str):
            yield key, value
        elif isinstance(value, dict):
            left += reversed(value.items())
        elif isinstance(value, list):
            left += ((key, each) for each in reversed(value))


def _whole(text: str) -> str:
    return tidy(text if text.isascii() else HALF_CHARACTER.sub("", text)).lstrip("\ufeff")
