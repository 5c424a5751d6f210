"""The furniture that a run knows, in the form in which a worker looks it up."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns import hashes
from newsmill.transforms.base.columns.compiled import Integers
from newsmill.transforms.base.columns.texts import Flags
from newsmill.transforms.stages.furniture.entries import STORY, Place
from newsmill.transforms.stages.furniture.headlines import ANY_LIST
from newsmill.transforms.stages.furniture.key_set import KeySet
from newsmill.transforms.stages.furniture.linked_titles import ANY_TITLE, Titles
from newsmill.transforms.stages.furniture.words import Words

PLACES = list(Place)
# A scope is the key of the feed or site in which an entry holds, or 0 for all. The rows are sorted
# by `scoped`, which is `key ^ scope`.
KEYS = pa.schema(
    {"key": pa.uint64(), "scoped": pa.uint64(), "place": pa.int8(), "has_slots": pa.bool_()}
)
# The entries for titles and lists, which have no keys.
SPECIAL = pa.schema({"scope": pa.uint64(), "line": pa.string()})


class Hits(NamedTuple):
    """The words at which a known key starts, each with its entry's place and if that has slots."""

    words: Integers
    places: list[int]
    has_slots: Flags


class Special(NamedTuple):
    """The entries for titles and lists that hold in a feed or on its site."""

    endings: tuple[str, ...]
    has_links: bool
    has_lists: bool


class Known:
    def __init__(self, keys: pa.Table, special: pa.Table, titles: pa.Table) -> None:
        self.titles = Titles(titles)
        self.is_empty = not keys.num_rows and not special.num_rows
        self._keys = {name: keys[name].to_numpy() for name in KEYS.names}
        self._in_any_scope = KeySet(self._keys["key"])
        self._special: dict[int, set[str]] = defaultdict(set)
        for row in special.to_pylist():
            self._special[row["scope"]].add(row["line"])

    def special(self, feed: int, site: int) -> Special:
        lines = self._special[feed] | self._special[site]
        endings = (line.removeprefix(STORY) for line in lines if line.startswith(STORY))
        return Special(tuple(endings), ANY_TITLE in lines, ANY_LIST in lines)

    def hits(self, words: Words, feeds: hashes.Words, sites: hashes.Words) -> Hits:
        """The known keys in some texts, each of which has a feed and a site."""
        at, scoped = self._in_any_scope.may_hold(words.keys), self._keys["scoped"]
        keys, rows = words.keys[at], words.rows_of(words.segments_of(at))
        entries = np.full(len(at), -1)
        for wanted in (keys, keys ^ sites[rows], keys ^ feeds[rows]):
            found = scoped.searchsorted(wanted)
            entries = np.where(scoped.take(found, mode="clip") == wanted, found, entries)
        at, entries = at[entries >= 0], entries[entries >= 0]
        return Hits(at, self._keys["place"][entries].tolist(), self._keys["has_slots"][entries])
