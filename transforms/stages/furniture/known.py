"""The furniture that a run knows, in the form in which workers look it up."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.base.columns import hashes
from newsmill.transforms.base.columns.compiled import Integers
from newsmill.transforms.corpus.keys.origins import name_key
from newsmill.transforms.settings.corpus import BoilerplateSettings
from newsmill.transforms.stages.furniture.entries import Place, as_seen, has_slots, keys_of
from newsmill.transforms.stages.furniture.key_set import KeySet
from newsmill.transforms.stages.furniture.lines import place_of_line
from newsmill.transforms.stages.furniture.words import Words

PLACES = list(Place)
# A scope is the key of the feed or site in which an entry holds.
EVERYWHERE = 0
# `scoped` is a key of a passage combined with its scope, and the rows are sorted by it.
KEYS = pa.schema(
    {"key": pa.uint64(), "scoped": pa.uint64(), "place": pa.int8(), "has_slots": pa.bool_()}
)
# The entries for titles and lists.
OTHERS = pa.schema({"scope": pa.uint64(), "line": pa.string()})

# What so many sites have comes from their collector or their software, and holds in all others.
_SITES_OF_A_COLLECTOR = 3
# A shorter label, such as a section's name, may be another site's text.
_KEYS_OF_A_PHRASE = 4


def new_entries(listed: pa.Table, found: pa.Table, settings: BoilerplateSettings) -> pa.Table:
    """Those of the `found` entries that add a key, for their site, to the list and to each other."""
    order = [("stories", "descending"), *((name, "ascending") for name in found.column_names)]
    entries = pa.concat_tables([listed, found.sort_by(order)])
    feeds, sites, lines, places = entries.select(["feed", "site", "line", "place"]).to_pydict().values()
    keys, rows = keys_of(lines, whole_lines=not settings.passages)
    is_special = np.array([place in (Place.TITLE, Place.LIST) for place in places], np.bool_)
    special = np.flatnonzero(is_special)
    keys = np.append(keys[~is_special[rows]], np.array([name_key(lines[row]) for row in special], np.uint64))
    rows = np.append(rows[~is_special[rows]], special)
    scopes = np.array([name_key(site or feed) for feed, site in zip(feeds, sites, strict=True)], np.uint64)
    _, firsts = np.unique(keys ^ scopes[rows], return_index=True)
    adding = [row for row in np.unique(rows[firsts]).tolist() if row >= len(listed) and not settings.keeps(as_seen(lines[row]))]
    return entries.take(pa.array(adding, pa.int64()))


def compile_entries(listed: pa.Table, settings: BoilerplateSettings) -> tuple[pa.Table, pa.Table]:
    """The tables `KEYS` and `OTHERS` for rows of the corpus's list."""
    passages, others = [], []
    for row in listed.select(["feed", "site", "line", "place"]).to_pylist():
        feed, site, line, place = row.values()
        for scope in {name_key(feed), name_key(site or feed)}:
            if place in (Place.TITLE, Place.LIST):
                others.append((scope, line))
            else:
                passages.append((scope, line, place or place_of_line(line), site or feed))
    return _keys(passages, whole_lines=not settings.passages), table_of(others, OTHERS)


def _keys(passages: list[tuple[int, str, str, str]], *, whole_lines: bool) -> pa.Table:
    if not passages:
        return KEYS.empty_table()
    scopes, lines, places, origins = zip(*passages, strict=True)
    keys, rows = keys_of(lines, whole_lines=whole_lines)
    place = np.array(list(map(PLACES.index, places)), np.int8)[rows]
    may_travel = (place == PLACES.index(Place.ANYWHERE)) | whole_lines
    may_travel |= np.bincount(rows)[rows] >= _KEYS_OF_A_PHRASE
    slots = np.array([has_slots(line) and not whole_lines for line in lines])[rows]
    own = pa.table([keys, keys ^ np.array(scopes, np.uint64)[rows], place, slots], schema=KEYS)
    return pa.concat_tables(
        [own, _travelling(own, rows, may_travel, pa.array(origins).take(rows))]
    ).sort_by([("scoped", "ascending"), ("place", "ascending"), ("has_slots", "descending")])


def _travelling(own: pa.Table, rows: Integers, may_travel, origins: pa.Array) -> pa.Table:
    """The keys, for every scope, of those passages whose keys several sites all have."""
    keys = own["key"].to_numpy()
    sites = pa.table({"key": keys, "origin": origins}).group_by("key", use_threads=False)
    counted = sites.aggregate([("origin", "count_distinct")])
    common = counted["key"].to_numpy()[counted[1].to_numpy() >= _SITES_OF_A_COLLECTOR]
    is_rare = np.bincount(rows, ~np.isin(keys, common)) > 0
    chosen = own.filter(may_travel & ~is_rare[rows])
    return chosen.set_column(1, "scoped", chosen["key"])


@dataclass(frozen=True)
class Hits:
    """The words at which a known key starts, with that key's place and whether it has slots."""

    words: Integers
    places: Integers
    has_slots: np.ndarray


class Known:
    def __init__(self, keys: pa.Table, others: pa.Table) -> None:
        self._keys = {name: keys[name].to_numpy() for name in KEYS.names}
        self._others = others
        self.is_empty = not keys.num_rows and not others.num_rows

    @cached_property
    def _in_any_scope(self) -> KeySet:
        return KeySet(self._keys["key"])

    @cached_property
    def others(self) -> dict[int, set[str]]:
        """By scope, the lines of the entries for titles and lists."""
        found = defaultdict(set)
        for scope, line in zip(*self._others.to_pydict().values(), strict=True):
            found[scope].add(line)
        return dict(found)

    def hits(self, words: Words, feeds: hashes.Words, sites: hashes.Words) -> Hits:
        """The known keys in some texts, each of which has a feed and a site."""
        at, scoped = self._in_any_scope.may_hold(words.keys), self._keys["scoped"]
        keys, rows = words.keys[at], words.rows_of(words.segments_of(at))
        entries = np.full(len(at), -1)
        for scope in (np.uint64(EVERYWHERE), sites[rows], feeds[rows]) if len(at) else ():
            found = scoped.searchsorted(keys ^ scope)
            entries = np.where(scoped.take(found, mode="clip") == keys ^ scope, found, entries)
        at, entries = at[entries >= 0], entries[entries >= 0]
        return Hits(at, self._keys["place"][entries], self._keys["has_slots"][entries])
