"""Duplicates by link, in four steps, so that only articles that share a link are read again."""

from collections.abc import Iterable
from dataclasses import fields
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.base.columns.repeats import may_repeat
from newsmill.transforms.base.columns.texts import whole
from newsmill.transforms.corpus.keys.grams import GramSets
from newsmill.transforms.settings.corpus import DedupeSettings
from newsmill.transforms.stages.duplicates.by_text import scatter_texts
from newsmill.transforms.stages.duplicates.versions import Version, superseded
from newsmill.transforms.text.articles import fold_all
from newsmill.transforms.work.partitions import Buckets, leading_words
from newsmill.transforms.work.parts import fetch_listed, part_of, read_part
from newsmill.transforms.work.slices import Routed, Slice, read_slices, write_slices
from newsmill.transforms.work.tables import write_table
from newsmill.transforms.work.verdicts import BEST_FIRST, RANK_COLUMNS, VERDICTS, Tier

# A link with more texts than this is a home page, and comparing them all would take very long.
MOST_TEXTS_A_LINK = 1_000


def key_by_link(buckets: Buckets, part: int, _: None) -> Routed:
    """From a part to link buckets."""
    keys = read_part(buckets.work, part, ["link_key", "text_key", "tier", "place"]).drop_null()
    return buckets.scatter("link-keys", part, keys, leading_words(keys["link_key"]))


def find_shared_links(
    settings: DedupeSettings, buckets: Buckets, bucket: int, slices: Iterable[Slice]
) -> Routed:
    """From a link bucket to the parts whose texts it needs."""
    keys = read_slices(slices)
    keys = keys.take(may_repeat(leading_words(keys["link_key"])))
    links = keys.group_by("link_key", use_threads=False).aggregate(
        [("place", "count"), ("tier", "max"), ("text_key", "count_distinct")]
    )
    shared = links.filter((pc.field("place_count") > 1) & (pc.field("tier_max") > Tier.PUBLISHED))
    if not settings.link_alone:
        shared = shared.filter(pc.field("text_key_count_distinct") <= MOST_TEXTS_A_LINK)
    wanted = keys.filter(pc.is_in(keys["link_key"], shared["link_key"])).select(["place"])
    path = buckets.file("link-requests", bucket)
    return write_slices(path, wanted, part_of(wanted["place"].to_numpy()))


def fetch_versions(
    settings: DedupeSettings, buckets: Buckets, part: int, slices: Iterable[Slice]
) -> Routed:
    """From a part back to link buckets, now with the texts."""
    columns = ["link_key", "link", "title_key", "text_key", "raw_key", *RANK_COLUMNS]
    columns += [] if settings.link_alone else ["text"]
    versions = pa.concat_tables(fetch_listed(buckets.work, slices, columns))
    return buckets.scatter("link-versions", part, versions, leading_words(versions["link_key"]))


def judge_versions(
    settings: DedupeSettings, buckets: Buckets, bucket: int, slices: Iterable[Slice]
) -> Routed:
    """Store a link bucket's verdicts, and withdraw what they drop from the text buckets."""
    versions = read_slices(slices).sort_by([("link_key", "ascending"), *BEST_FIRST])
    grams = None if settings.link_alone else GramSets(fold_all(whole(versions["text"])))
    numbered = versions.append_column("row", [np.arange(versions.num_rows)])
    batches = numbered.select(["link_key", *(each.name for each in fields(Version))]).to_batches(
        1024
    )
    rows = (row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))
    found = [
        verdict
        for _, group in groupby(rows, itemgetter(0))
        for verdict in superseded((Version(*row[1:]) for row in group), grams)
    ]
    verdicts = table_of(found, VERDICTS)
    write_table(buckets.work.file("link-verdicts", bucket), verdicts)
    dropped = versions.filter(pc.is_in(versions["place"], verdicts["place"]))
    return scatter_texts(buckets, bucket, dropped, withdrawn=True)
