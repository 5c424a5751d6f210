"""Duplicates by link, in four steps, so that only articles that share a link are read again."""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.dedupe.buckets import BEST_FIRST, RANK_COLUMNS, VERDICTS, Buckets
from newsmill.transforms.dedupe.by_text import KEY_COLUMNS
from newsmill.transforms.dedupe.versions import Version, superseded
from newsmill.transforms.work.parts import fetch_listed, part_of, read_part
from newsmill.transforms.work.slices import Routed, Slice, read_slices, write_slices, write_table

# A link with more texts than this is a home page, and comparing them all would take very long.
MOST_TEXTS_A_LINK = 1_000


def key_by_link(buckets: Buckets, part: int, _: None) -> Routed:
    """From a part to link buckets."""
    keys = read_part(buckets.scratch, part, ["link_key", "text_key", "place"])
    return buckets.scatter("link-keys", part, keys.drop_null(), "link_key")


def find_shared_links(buckets: Buckets, bucket: int, slices: Iterable[Slice]) -> Routed:
    """From a link bucket to the parts whose texts it needs."""
    keys = read_slices(slices)
    links = keys.group_by("link_key", use_threads=False).aggregate(
        [("place", "count"), ("text_key", "count_distinct")]
    )
    shared = links.filter(
        (pc.field("place_count") > 1) & (pc.field("text_key_count_distinct") <= MOST_TEXTS_A_LINK)
    )
    wanted = keys.filter(pc.is_in(keys["link_key"], shared["link_key"])).select(["place"])
    path = buckets.scratch.file("link-requests", bucket)
    return write_slices(path, wanted, part_of(wanted["place"].to_numpy()))


def fetch_versions(buckets: Buckets, part: int, slices: Iterable[Slice]) -> Routed:
    """From a part back to link buckets, now with the texts."""
    columns = ["link_key", "title_key", "text_key", "text", *RANK_COLUMNS]
    versions = pa.concat_tables(fetch_listed(buckets.scratch, slices, columns))
    return buckets.scatter("link-versions", part, versions, "link_key")


def judge_versions(buckets: Buckets, bucket: int, slices: Iterable[Slice]) -> Routed:
    """Store a link bucket's verdicts, and withdraw what they drop from the text buckets."""
    versions = read_slices(slices).sort_by([("link_key", "ascending"), *BEST_FIRST])
    rows = (row for batch in versions.to_batches(1024) for row in batch.to_pylist())
    found = [
        {"place": place, "keeper": keeper, "reason": "duplicate_link", "detail": evidence}
        for _, group in groupby(rows, itemgetter("link_key"))
        for place, keeper, evidence in superseded(
            Version(row["place"], row["title_key"], row["text_key"], row["text"]) for row in group
        )
    ]
    verdicts = pa.Table.from_pylist(found, VERDICTS)
    write_table(buckets.scratch.file("link-verdicts", bucket), verdicts)
    dropped = versions.select(KEY_COLUMNS).filter(pc.is_in(versions["place"], verdicts["place"]))
    withdrawn = dropped.append_column("withdrawn", pa.repeat(True, dropped.num_rows))
    return buckets.scatter("withdrawn", bucket, withdrawn, "text_key")
