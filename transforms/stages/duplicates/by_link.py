"""Duplicates by link, in four steps, so that only articles that share a link are read again."""

from dataclasses import fields
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.base.columns.hashes import leading_words
from newsmill.transforms.base.columns.repeats import may_repeat
from newsmill.transforms.base.columns.texts import whole
from newsmill.transforms.stages.duplicates.by_text import to_text_partitions
from newsmill.transforms.stages.duplicates.versions import Texts, Version, superseded
from newsmill.transforms.text.fold_columns import fold_all
from newsmill.transforms.work.partitions import Partitions, Routed
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.sieve import Sieve
from newsmill.transforms.work.tables import WorkTable
from newsmill.transforms.work.verdicts import BEST_FIRST, RANK_COLUMNS, VERDICTS, Tier

# A link with more texts than this is a home page. The limit also bounds what one version costs.
MOST_TEXTS_A_LINK = 1_000


def key_by_link(parts: Parts, partitions: Partitions, sieve: Sieve, part: int) -> Routed:
    keys = parts.read(part, ["link_key", "text_key", "tier", "row_id"]).drop_null()
    keys = keys.take(sieve.passing(leading_words(keys["link_key"])))
    return partitions.by_key(keys, leading_words(keys["link_key"]))


def find_shared_links(partitions: Partitions, link_alone: bool, _: int, keys: pa.Table) -> Routed:
    """Ask the parts for the articles under each link that a new one shares with another."""
    keys = keys.take(may_repeat(leading_words(keys["link_key"])))
    links = keys.group_by("link_key", use_threads=False).aggregate(
        [("row_id", "count"), ("tier", "max"), ("text_key", "count_distinct")]
    )
    shared = links.filter((pc.field("row_id_count") > 1) & (pc.field("tier_max") > Tier.PUBLISHED))
    if not link_alone:
        shared = shared.filter(pc.field("text_key_count_distinct") <= MOST_TEXTS_A_LINK)
    wanted = keys.filter(pc.is_in(keys["link_key"], shared["link_key"]))
    return partitions.by_part(wanted.select(["row_id"]))


def fetch_versions(
    parts: Parts, partitions: Partitions, link_alone: bool, _: int, wanted: pa.Table
) -> Routed:
    """Send those articles back to their link's partition, now with their texts."""
    columns = ["link_key", "link", "title_key", "text_key", "raw_key", *RANK_COLUMNS]
    columns += [] if link_alone else ["text"]
    versions = pa.concat_tables(parts.fetch(wanted["row_id"], columns))
    return partitions.by_key(versions, leading_words(versions["link_key"]))


def judge_versions(
    partitions: Partitions, link_alone: bool, out: WorkTable, partition: int, versions: pa.Table
) -> Routed:
    """Store a partition's verdicts, and withdraw what they drop from the comparison of texts."""
    versions = versions.sort_by([("link_key", "ascending"), *BEST_FIRST])
    texts = None if link_alone else Texts(fold_all(whole(versions["text"])))
    numbered = versions.append_column("position", [np.arange(versions.num_rows)])
    names = ["link_key", *(each.name for each in fields(Version))]
    batches = numbered.select(names).to_batches(1024)
    rows = (row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))
    found = [
        verdict
        for _, group in groupby(rows, itemgetter(0))
        for verdict in superseded((Version(*row[1:]) for row in group), texts)
    ]
    verdicts = table_of(found, VERDICTS)
    out.write(partition, verdicts)
    dropped = versions.filter(pc.is_in(versions["row_id"], verdicts["row_id"]))
    return to_text_partitions(partitions, dropped, withdrawn=True)
