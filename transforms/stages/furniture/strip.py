"""Removing the known furniture from drafts."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.base.columns.texts import (
    TEXT,
    Flags,
    columns_of,
    matching,
    or_null,
    replaced,
    slices_of,
)
from newsmill.transforms.settings.corpus import BoilerplateSettings
from newsmill.transforms.stages.furniture import site_names
from newsmill.transforms.stages.furniture.cuts import cuts_in, left_by, merged, with_list
from newsmill.transforms.stages.furniture.entries import Place
from newsmill.transforms.stages.furniture.headlines import ANY_LIST
from newsmill.transforms.stages.furniture.known import PLACES, Hits, Known
from newsmill.transforms.stages.furniture.passages import Passage, Span, find_passages
from newsmill.transforms.stages.furniture.words import split_words, title_bytes
from newsmill.transforms.text.composition.title import with_title

LOSSES = pa.schema({"doc_id": pa.string(), "rule": pa.string(), "passage": pa.string()})


class Stripped(NamedTuple):
    """Titles and texts without their furniture, which of them `changed`, and what each lost."""

    titles: pa.Array
    texts: pa.Array
    changed: Flags
    losses: pa.Table


class _Edit(NamedTuple):
    row: int
    title: str
    text: str
    lost: list[str]


def strip_furniture(drafts: pa.Table, known: Known, settings: BoilerplateSettings) -> Stripped:
    columns, edits, start = columns_of(drafts), [], 0
    for texts in () if known.is_empty else slices_of(columns["text"]):
        some = drafts.slice(start, len(texts))
        edits += [each._replace(row=start + each.row) for each in _edits(some, known, settings)]
        start += len(texts)
    changed = np.zeros(len(drafts), np.bool_)
    changed[[each.row for each in edits]] = True
    doc_ids = columns["doc_id"].filter(changed).to_pylist()
    losses = [
        (doc_id, "boilerplate", passage)
        for doc_id, each in zip(doc_ids, edits, strict=True)
        for passage in each.lost
    ]
    return Stripped(
        replaced(columns["title"], changed, (each.title or None for each in edits)),
        replaced(columns["text"], changed, (each.text for each in edits)),
        changed,
        table_of(losses, LOSSES),
    )


def _edits(drafts: pa.Table, known: Known, settings: BoilerplateSettings) -> Iterator[_Edit]:
    columns = columns_of(drafts)
    titles, texts = columns["title"].fill_null(""), columns["text"]
    feeds, sites = (columns[name].to_numpy() for name in ("feed_key", "site_key"))
    names = titles.to_pylist()
    words = split_words(texts, skipped := title_bytes(names, texts), lines=not settings.passages)
    hits = known.hits(words, feeds, sites)
    place_of = partial(_place_of, hits)
    cuts_by_row = {
        blocks[0][0].row: [cut for block in blocks for cut in cuts_in(block, place_of)]
        for blocks in find_passages(words, hits.words, hits.has_slots, names)
    }
    with_others = np.array(list(known.others), np.uint64)
    has_others = np.isin(feeds, with_others) | np.isin(sites, with_others)
    for row in sorted({*cuts_by_row, *np.flatnonzero(has_others).tolist()}):
        body = Span(int(words.bounds[row] + skipped[row]), int(words.bounds[row + 1]))
        listed = known.others.get(int(feeds[row]), set()) | known.others.get(int(sites[row]), set())
        cuts = cuts_by_row.get(row, [])
        if settings.keep:
            cuts = [cut for cut in cuts if not settings.keeps(words.text(*cut))]
        cuts = merged(words.data, cuts)
        if settings.passages and (cuts or ANY_LIST in listed):
            cuts = with_list(words.data, body, cuts, expected=ANY_LIST in listed)
        title = site_names.without_site_name(names[row], listed) if listed else names[row]
        if cuts or title != names[row]:
            left = left_by(words.data, body, cuts)
            # The title may have gone with a passage, or now be how the body opens.
            text = "\n".join(with_title(title, [left] if left else []))
            lost = [names[row][len(title) :], *(words.text(*cut) for cut in cuts)]
            yield _Edit(row, title, text, list(filter(None, lost)))


def _place_of(hits: Hits, passage: Passage) -> Place:
    """The strictest place of the passage's keys."""
    start, end = hits.words.searchsorted(passage.words)
    return PLACES[hits.places[start:end].max()]
