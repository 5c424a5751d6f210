"""The rows that the user names by a `doc_id`, an id or a link."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.texts import Flags, chosen, matching
from newsmill.transforms.corpus.keys.origins import host_name
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.removing.holders import Holders, are_among
from newsmill.transforms.text.links import canonical_link, typed_link

_LABELS = ("doc_id", "id", "link", "feed")
_MOST_HOSTS_IN_A_PATTERN = 200


def named_rows(holders: Holders, keys: Collection[str]) -> pa.Array:
    """The `doc_id`s of the rows with one of these keys. Each key must name some."""
    if not keys:
        return pa.array([], pa.string())
    given, links = pa.array(keys, pa.string()), {key: typed_link(key) for key in keys}
    labels = (rows for holder in holders.documents for rows in holders.read(holder, _LABELS))
    found: dict[str, list[dict[str, str]]] = defaultdict(list)
    for rows in chain(labels, holders.read_drops()):
        is_named = _are_links_to(rows["link"], set(filter(None, links.values())))
        for name in ("doc_id", "id", "link"):
            is_named |= are_among(rows[name], given)
        for row in rows.select(_LABELS).filter(is_named).to_pylist():
            link = row["link"] and canonical_link(row["link"])
            for key in {row["doc_id"], row["id"], row["link"], link}:
                found[key].append(row)
    by_key = {key: found[key] + found[links[key]] if links[key] else found[key] for key in keys}
    for key, rows in by_key.items():
        _check_named(key, rows)
    return pa.array([row["doc_id"] for rows in by_key.values() for row in rows])


def _check_named(key: str, rows: list[dict[str, str]]) -> None:
    if not rows:
        raise InputError(f"No article has {key} as its doc_id, id or link. Nothing was removed.")
    # Each feed may count its own articles.
    by_feed = {row["feed"]: row for row in rows if row["id"] == key}
    if len(by_feed) > 1 and len({row["link"] for row in by_feed.values()}) > 1:
        listed = (f"  {row['doc_id']} {row['feed']} {row['link']}" for row in by_feed.values())
        head = f"Articles of several feeds have the id {key}. Name them by doc_id or link:"
        raise InputError("\n".join([head, *islice(listed, 20)]))


def _are_links_to(links: pa.ChunkedArray, canonical: Collection[str]) -> Flags:
    if not canonical:
        return np.zeros(len(links), np.bool_)
    hosts = {host_name(link) for link in canonical}
    pattern = "|".join(map(re.escape, hosts)) if len(hosts) <= _MOST_HOSTS_IN_A_PATTERN else ""
    found = matching(links, f"(?i){pattern}")
    found[found] = [canonical_link(link) in canonical for link in chosen(links, found)]
    return found
