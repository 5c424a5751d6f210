"""The cleaned articles of a run, which later stages fetch by their place.

A place is the number of a part in its upper 32 bits, and a row of that part in the lower.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from newsmill.transforms.corpus.schemas import DOCUMENTS
from newsmill.transforms.hashing import KEY_BYTES
from newsmill.transforms.work.scratch import Scratch
from newsmill.transforms.work.slices import (
    Integers,
    Slice,
    read_rows,
    read_slices,
    read_table,
    write_slices,
)

_ROW_BITS = 32
_KEY = pa.binary(KEY_BYTES)
_AS_PUBLISHED = ("doc_id", "id", "link", "lang", "feed", "published", "split", "n_chars")

ARTICLES = pa.schema(
    {
        **{name: DOCUMENTS.field(name).type for name in _AS_PUBLISHED},
        "n_bytes": pa.int64(),
        "title": pa.string(),
        "text": pa.large_string(),
        "link_key": _KEY,
        "title_key": _KEY,
        "text_key": _KEY,
    }
)


def write_part(scratch: Scratch, part: int, articles: pa.Table) -> None:
    """A slice a language and split, so that a shard reads only its own text."""
    articles = articles.sort_by([("lang", "ascending"), ("split", "ascending")])
    sizes = articles.group_by(["lang", "split"], use_threads=False).aggregate([([], "count_all")])
    sizes = sizes.sort_by([("lang", "ascending"), ("split", "ascending")])
    groups = np.repeat(np.arange(sizes.num_rows), sizes["count_all"].to_numpy())
    places = (part << _ROW_BITS) + np.arange(articles.num_rows)
    write_slices(scratch.file("parts", part), articles.append_column("place", [places]), groups)


def read_part(scratch: Scratch, part: int, columns: Sequence[str]) -> pa.Table:
    return read_table(scratch.file("parts", part), columns)


def part_of(places: Integers) -> Integers:
    return places >> _ROW_BITS


def fetch_listed(
    scratch: Scratch, lists: Iterable[Slice], columns: Sequence[str]
) -> Iterator[pa.Table]:
    """The articles whose places these slices list."""
    return fetch(scratch, read_slices(lists)["place"].to_numpy(), columns)


def fetch(scratch: Scratch, places: Integers, columns: Sequence[str]) -> Iterator[pa.Table]:
    """The articles at these places, in the order of their places."""
    places = np.sort(places)
    parts, starts = np.unique(part_of(places), return_index=True)
    for part, wanted in zip(parts.tolist(), np.split(places, starts)[1:], strict=True):
        yield from read_rows(scratch.file("parts", part), wanted - (part << _ROW_BITS), columns)
