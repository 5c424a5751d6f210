"""Which articles a removal takes: those that the user names or describes, and their copies."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import TEXT, flags, whole
from newsmill.transforms.base.conditions import Condition
from newsmill.transforms.corpus.keys.columns import link_keys
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.stages.removing.holders import Holders, are_among
from newsmill.transforms.stages.removing.naming import named_rows

_STORY_KEYS = ("raw_key", "text_key", "link_key", "title_key")
_ORIGIN_KEYS = ("feed_key", "site_key")


@dataclass(frozen=True)
class Targets:
    """The `doc_id`s of all rows to take, and the keys of the `links` that are to stay out.

    For a purge, `origins` are the keys of the feeds and sites that no other document has.
    """

    doc_ids: pa.Array
    links: pa.Array
    origins: list[int]


def find_targets(
    holders: Holders, keys: Collection[str], where: Condition | None, *, purge: bool
) -> Targets:
    """A dropped copy stands for its document too, since that has the text."""
    found = _distinct([named_rows(holders, keys), *_meeting(holders, where, purge)])
    found = _distinct([found, *_keepers(holders, found)])
    if purge:
        found = _distinct([found, *_other_versions(holders, found)])
    found = _with_copies(holders, found)
    # A condition is about these texts, and not about what their links may bring later.
    if not purge and not keys:
        return Targets(found, link_keys(pa.array([], TEXT)), [])
    taken = _keys_of(holders, found)
    dropped = (x["link"].filter(are_among(x["doc_id"], found)) for x in holders.read_drops())
    links = pa.chunked_array([*taken["link_key"].chunks, link_keys(_distinct(dropped))])
    staying = _keys_beside(holders, found, links := pc.unique(links).drop_null())
    # A link that other documents have too is a page of many stories.
    links = links.filter(~are_among(links, whole(staying["link_key"])))
    found = _with_copies(holders, _distinct([found, *_drops_under(holders, links)]))
    own, others = (
        {key for name in _ORIGIN_KEYS for key in pc.unique(rows[name]).drop_null().to_pylist()}
        for rows in (taken, staying)
    )
    return Targets(found, links, sorted(own - others) if purge else [])


def _keepers(holders: Holders, doc_ids: pa.Array) -> Iterator[pa.ChunkedArray]:
    for drops in holders.read_drops() if len(doc_ids) else ():
        is_copy = flags(pc.not_equal(drops["reason"], Reason.SPLIT_LEAK))
        yield drops["duplicate_of"].filter(is_copy & are_among(drops["doc_id"], doc_ids))


def _meeting(holders: Holders, where: Condition | None, purge: bool) -> Iterator[pa.ChunkedArray]:
    """The documents that meet it. A purge also takes the drops that can be seen to."""
    if not where:
        return
    names = ["doc_id", *where.columns]
    tables: Iterable[pa.Table] = (
        rows for holder in holders.documents for rows in holders.read(holder, names)
    )
    if purge and set(where.columns) <= set(DROPPED.schema.names):
        tables = chain(tables, holders.read_drops())
    yield from (rows["doc_id"].filter(where.holds(rows)) for rows in tables)


def _with_copies(holders: Holders, doc_ids: pa.Array) -> pa.Array:
    copies = (
        drops["doc_id"].filter(are_among(drops["duplicate_of"], doc_ids))
        for drops in holders.read_drops()
    )
    return _distinct([doc_ids, *copies])


def _other_versions(holders: Holders, doc_ids: pa.Array) -> Iterator[pa.ChunkedArray]:
    """The documents with the same text, or link and title, which a rebuild may have replaced."""
    taken = _keys_of(holders, doc_ids)
    for holder in holders.documents:
        keys = holders.read_keys(holder, _STORY_KEYS)
        for same in (["raw_key"], ["text_key"], ["link_key", "title_key"]):
            yield keys.join(taken.select(same), same, join_type="left semi")["doc_id"]


def _keys_of(holders: Holders, doc_ids: pa.Array) -> pa.Table:
    names = [*_STORY_KEYS, *_ORIGIN_KEYS]
    tables = (holders.read_keys(holder, names) for holder in holders.documents)
    return pa.concat_tables(keys.filter(are_among(keys["doc_id"], doc_ids)) for keys in tables)


def _keys_beside(holders: Holders, doc_ids: pa.Array, links: pa.Array) -> pa.Table:
    """The feeds and sites of all other documents, and which of these links they have."""
    staying = []
    for holder in holders.documents:
        keys = holders.read_keys(holder, ["link_key", *_ORIGIN_KEYS])
        keys = keys.filter(~are_among(keys["doc_id"], doc_ids))
        shared = pc.if_else(are_among(keys["link_key"], links), keys["link_key"], None)
        others = keys.select(_ORIGIN_KEYS).append_column("link_key", shared)
        staying.append(others.group_by(others.column_names, use_threads=False).aggregate([]))
    return pa.concat_tables(staying)


def _drops_under(holders: Holders, links: pa.Array) -> Iterator[pa.ChunkedArray]:
    """The rows with these links that were dropped before they could be found to be copies."""
    for drops in holders.read_drops():
        drops = drops.filter(pc.field("duplicate_of").is_null() & pc.field("link").is_valid())
        yield drops["doc_id"].filter(are_among(link_keys(whole(drops["link"])), links))


def _distinct(columns: Iterable[pa.Array | pa.ChunkedArray]) -> pa.Array:
    arrays = [whole(column).cast(pa.string()) for column in columns]
    return pc.unique(pa.chunked_array(arrays, pa.string())).drop_null()
