"""The corpus's list of furniture: which entries a run adds, and the keys of all of them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.base.columns import hashes
from newsmill.transforms.base.columns.compiled import Integers
from newsmill.transforms.base.columns.texts import Flags, by_value, flags, whole
from newsmill.transforms.corpus.keys.origins import name_key
from newsmill.transforms.corpus.tables import BOILERPLATE
from newsmill.transforms.settings.corpus import BoilerplateSettings
from newsmill.transforms.stages.furniture.entries import Place, as_seen, has_slots, keys_of
from newsmill.transforms.stages.furniture.known import KEYS, PLACES, SPECIAL
from newsmill.transforms.stages.furniture.lines import place_of_line

ENTRIES = BOILERPLATE.without_run()

# What so many sites have comes from their collector or their software, and holds in all others.
_SITES_OF_A_COLLECTOR = 3
# A shorter label, such as a section's name, may be another site's text.
_KEYS_OF_A_PHRASE = 5


def new_entries(listed: pa.Table, found: pa.Table, settings: BoilerplateSettings) -> pa.Table:
    """Those of the `found` entries that bring a new key for their site, and are not exempt."""
    order = [("stories", "descending"), *((name, "ascending") for name in found.column_names)]
    wanted = [not settings.keeps(as_seen(line)) for line in found["line"].to_pylist()]
    found = found.filter(pa.array(wanted, pa.bool_())).sort_by(order)
    # What both a feed and its site have learnt is listed under the feed.
    of_site = flags(pc.equal(found["feed"], found["site"]))
    entries = pa.concat_tables([listed, found.filter(~of_site), found.filter(of_site)])
    keys, rows = _keys(entries, settings)
    special = np.flatnonzero(_are_special(entries))
    keys = np.append(keys, _hashed(entries["line"].take(special)))
    rows = np.append(rows, special)
    # A template allows more than a fixed passage with the same keys.
    slots = np.array(list(map(has_slots, entries["line"].to_pylist())), np.uint64)
    _, firsts = np.unique(keys ^ (_sites(entries) + slots)[rows], return_index=True)
    adding = np.unique(rows[firsts])
    return entries.take(adding[adding >= len(listed)])


def key_table(entries: pa.Table, settings: BoilerplateSettings) -> pa.Table:
    """The keys of the passages, each for its feed, for its site, and perhaps for all."""
    keys, rows = _keys(entries, settings)
    lines = entries["line"].to_pylist()
    places = [
        PLACES.index(place or place_of_line(line))
        for line, place in zip(lines, entries["place"].to_pylist(), strict=True)
    ]
    place = np.array(places, np.int8)[rows]
    slots = np.array(list(map(has_slots, lines)), np.bool_)[rows]
    feeds, sites = _hashed(entries["feed"])[rows], _sites(entries)[rows]

    is_phrase = (np.bincount(rows)[rows] >= _KEYS_OF_A_PHRASE) | (not settings.passages)
    travels = _are_common(keys, sites, rows) & (is_phrase | (place == PLACES.index(Place.ANYWHERE)))
    by_feed, by_site, for_all = (
        pa.table([keys, keys ^ scope, place, slots], schema=KEYS)
        for scope in (feeds, sites, np.uint64(0))
    )
    table = pa.concat_tables([by_feed, by_site.filter(sites != feeds), for_all.filter(travels)])
    return table.sort_by(
        [("scoped", "ascending"), ("place", "ascending"), ("has_slots", "descending")]
    )


def special_table(entries: pa.Table) -> pa.Table:
    special = entries.filter(_are_special(entries)).select(["feed", "site", "line"]).to_pylist()
    rows = [
        (name_key(row[by]), row["line"]) for row in special for by in ("feed", "site") if row[by]
    ]
    return table_of(rows, SPECIAL)


def _are_special(entries: pa.Table) -> Flags:
    return flags(pc.is_in(entries["place"], pa.array([Place.TITLE, Place.LIST])))


def _keys(entries: pa.Table, settings: BoilerplateSettings) -> tuple[hashes.Words, Integers]:
    keys, rows = keys_of(entries["line"].to_pylist(), whole_lines=not settings.passages)
    is_passage = ~_are_special(entries)[rows]
    return keys[is_passage], rows[is_passage]


def _hashed(names: pa.ChunkedArray) -> hashes.Words:
    return np.array(by_value(name_key, whole(names), pa.uint64()))


def _sites(entries: pa.Table) -> hashes.Words:
    return _hashed(pc.coalesce(entries["site"], entries["feed"]))


def _are_common(keys: hashes.Words, sites: hashes.Words, rows: Integers) -> Flags:
    """For each key, whether all keys of its entry are listed for enough sites."""
    _, firsts = np.unique(keys ^ sites, return_index=True)
    distinct, n_sites = np.unique(keys[firsts], return_counts=True)
    is_rare = n_sites[distinct.searchsorted(keys)] < _SITES_OF_A_COLLECTOR
    return np.array(np.bincount(rows, is_rare)[rows] == 0)
