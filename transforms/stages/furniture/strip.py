"""Removing the known furniture from drafts."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.base.columns.texts import Flags, columns_of, replaced, slices_of
from newsmill.transforms.settings.corpus import BoilerplateSettings
from newsmill.transforms.stages.cleaning.drafts import LOSSES
from newsmill.transforms.stages.furniture import wording
from newsmill.transforms.stages.furniture.cuts import cuts_in, left_by, list_after, merged
from newsmill.transforms.stages.furniture.known import PLACES, Hits, Known
from newsmill.transforms.stages.furniture.passages import Passage, find_passages
from newsmill.transforms.stages.furniture.site_names import without_site_name
from newsmill.transforms.stages.furniture.words import Span, Words, split_words, title_bytes
from newsmill.transforms.text.composition.title import with_title


class Stripped(NamedTuple):
    """Titles and texts without their furniture, which of them `changed`, and what each lost."""

    titles: pa.Array
    texts: pa.Array
    changed: Flags
    losses: pa.Table


class _Edit(NamedTuple):
    title: str
    text: str
    lost: list[str]


def strip_furniture(drafts: pa.Table, known: Known, settings: BoilerplateSettings) -> Stripped:
    columns, start = columns_of(drafts), 0
    edits: dict[int, _Edit] = {}
    for texts in () if known.is_empty else slices_of(columns["text"]):
        some = columns_of(drafts.slice(start, len(texts)))
        edits |= {start + row: edit for row, edit in _edits(some, known, settings)}
        start += len(texts)
    changed = np.zeros(len(drafts), np.bool_)
    changed[list(edits)] = True
    doc_ids = columns["doc_id"].filter(changed).to_pylist()
    losses = [
        (doc_id, "boilerplate", passage)
        for doc_id, edit in zip(doc_ids, edits.values(), strict=True)
        for passage in edit.lost
    ]
    return Stripped(
        replaced(columns["title"], changed, (edit.title or None for edit in edits.values())),
        replaced(columns["text"], changed, (edit.text for edit in edits.values())),
        changed,
        table_of(losses, LOSSES),
    )


def _edits(
    drafts: dict[str, pa.Array], known: Known, settings: BoilerplateSettings
) -> Iterator[tuple[int, _Edit]]:
    titles, texts = drafts["title"].fill_null(""), drafts["text"]
    feeds, sites = drafts["feed_key"].to_numpy(), drafts["site_key"].to_numpy()
    skipped = title_bytes(titles, texts)
    words, names = split_words(texts, skipped, lines=not settings.passages), titles.to_pylist()
    hits = known.hits(words, feeds, sites)
    specials = list(map(cache(known.special), feeds.tolist(), sites.tolist()))
    bare = [
        without_site_name(name, special.endings) if special.endings else name
        for name, special in zip(names, specials, strict=True)
    ]
    found = {
        each[0][0].row: each for each in find_passages(words, hits.words, hits.has_slots, bare)
    }
    for row, (name, title, special) in enumerate(zip(names, bare, specials, strict=True)):
        if not any(special) and row not in found:
            continue
        body = Span(words.bounds[row] + int(skipped[row]), words.bounds[row + 1])
        links: Iterable[Span] = ()
        if special.has_links:
            links = known.titles.lines_in(words.data, body, int(sites[row]), special.endings)
        cuts = _cuts(words, body, found.get(row, []), hits, links, special.has_lists, settings)
        if cuts or title != name:
            left = left_by(words.data, body, cuts)
            # The title may have gone with a passage, or now be how the body opens.
            text = "\n".join(with_title(title, [left] if left else []))
            lost = [name[len(title) :], *(words.text(*cut) for cut in cuts)]
            yield row, _Edit(title, text, list(filter(None, lost)))


def _cuts(
    words: Words,
    body: Span,
    blocks: list[list[Passage]],
    hits: Hits,
    links: Iterable[Span],
    expects_list: bool,
    settings: BoilerplateSettings,
) -> list[Span]:
    def unless_kept(cuts: list[Span]) -> list[Span]:
        if not settings.keep:
            return cuts
        return [cut for cut in cuts if not settings.keeps(words.text(*cut))]

    cuts, may_have_list = list(links), expects_list
    for block in blocks:
        # The strictest place among a passage's keys holds.
        cuts += cuts_in(block, [PLACES[max(hits.places[each.hits])] for each in block])
        may_have_list |= any(each.is_label and wording.opens_a_list(each.text) for each in block)
    cuts = merged(words.data, unless_kept(cuts))
    if may_have_list and (ending := list_after(words.data, body, cuts, expected=expects_list)):
        return merged(words.data, cuts + unless_kept(ending))
    return cuts
