"""The articles of a run, first as drafts, which later stages fetch by their place.

A place is the number of a part in its upper 32 bits, and a row of that part in the lower. The
shards that are already published count as further parts.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import whole
from newsmill.transforms.corpus.schemas import DOCUMENTS, KEYS
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.published import FIRST_PUBLISHED_PART, PublishedPart
from newsmill.transforms.work.slices import Slice, read_slices
from newsmill.transforms.work.tables import Integers, read_rows, read_table, write_table

ROW_BITS = 32

_LABELS = ("doc_id", "id", "link", "lang", "feed", "published", "split", "title")
_TEXT = [*map(DOCUMENTS.field, _LABELS), ("text", pa.large_string())]

DRAFTS = pa.schema(
    [
        *_TEXT,
        *map(KEYS.field, ("raw_key", "link_key", "title_key", "feed_key", "line_keys")),
        ("with_markup", pa.bool_()),
        *(
            (name, pa.int64())
            for name in ("n_chars", "raw_chars", "markup_chars", "repeated_chars")
        ),
    ]
)
ARTICLES = pa.schema(
    [*_TEXT, *map(DOCUMENTS.field, ("n_chars", "run")), *KEYS, ("tier", pa.int8())]
)


def part_of(places: Integers) -> Integers:
    return places >> ROW_BITS


def row_of(places: Integers) -> Integers:
    return places & ((1 << ROW_BITS) - 1)


def is_published(part: int) -> bool:
    return part >= FIRST_PUBLISHED_PART


def write_draft(work: WorkFolder, part: int, drafts: pa.Table) -> None:
    write_table(work.file("drafts", part), _placed(part, drafts))


def write_part(work: WorkFolder, part: int, articles: pa.Table) -> None:
    """A batch a language and split, so that a shard reads only its own text."""
    names = whole(
        pc.binary_join_element_wise(articles["lang"], articles["split"], "/")
    ).dictionary_encode()
    groups = pc.rank(names.dictionary).take(names.indices).to_numpy().astype(np.int64)
    rows = np.argsort(np.argsort(groups, kind="stable"))
    write_table(work.file("parts", part), _placed(part, articles.cast(ARTICLES), rows), groups)


def read_draft(work: WorkFolder, part: int, columns: Sequence[str] | None = None) -> pa.Table:
    if columns and is_published(part):
        return read_part(work, part, columns)
    return read_table(work.file("drafts", part), columns)


def read_part(work: WorkFolder, part: int, columns: Sequence[str]) -> pa.Table:
    if is_published(part):
        return _placed(part, PublishedPart.open(work, part).read(columns)).select(columns)
    return read_table(work.file("parts", part), columns)


def fetch_listed(
    work: WorkFolder, lists: Iterable[Slice], columns: Sequence[str]
) -> Iterator[pa.Table]:
    """The articles whose places these slices list."""
    return fetch(work, read_slices(lists)["place"].to_numpy(), columns)


def fetch(work: WorkFolder, places: Integers, columns: Sequence[str]) -> Iterator[pa.Table]:
    """The articles at these places, in that order, in tables of one language and split."""
    places = np.sort(places)
    parts, starts = np.unique(part_of(places), return_index=True)
    for part, rows in zip(parts.tolist(), np.split(row_of(places), starts)[1:], strict=True):
        if is_published(part):
            for found, table in PublishedPart.open(work, part).read_rows(rows, columns):
                yield _placed(part, table, found).select(columns)
        else:
            yield from read_rows(work.file("parts", part), rows, columns)


def _placed(part: int, table: pa.Table, rows: Integers | None = None) -> pa.Table:
    rows = np.arange(table.num_rows) if rows is None else rows
    return table.append_column("place", [(part << ROW_BITS) + rows])
