"""Each article's split: that of its published link, or its source's, or else by a hash."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import conformed
from newsmill.transforms.base.columns.hashes import byte_rows
from newsmill.transforms.corpus.splits import SPLITS, hashed_splits
from newsmill.transforms.settings.corpus import SplitSettings
from newsmill.transforms.work.part_files import DRAFTS
from newsmill.transforms.work.parts import ROW_BITS, Parts, row_of
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.slices import Slice
from newsmill.transforms.work.sql import stream_rows
from newsmill.transforms.work.verdicts import Tier

_COLUMNS = ["doc_id", "link_key", "split", "row_id"]
_FORMER = pa.schema(map(DRAFTS.field, ("doc_id", "link_key", "split")))

# A link with more rows is a home page, and one of them must not take all others out of train.
_MOST_ROWS_OF_A_STORY = 100

_CONCERNED = """
CREATE TABLE former AS FROM published WHERE $rebuild OR link_key IN (SELECT link_key FROM drafts)
"""
# Where a source gives one link several splits, a held-out one wins, and then the commonest.
_FIXED = f"""
CREATE TABLE fixed AS
WITH votes AS (
    SELECT link_key, split, is_former, count(*) AS votes
    FROM (
        SELECT link_key, split, true AS is_former FROM former SEMI JOIN drafts USING (link_key)
        UNION ALL
        SELECT link_key, split, false FROM drafts WHERE split NOT NULL AND link_key NOT NULL
    )
    GROUP BY link_key, split, is_former
    QUALIFY 1 = row_number() OVER (
        PARTITION BY link_key
        ORDER BY is_former DESC, split = 'train' AND votes <= {_MOST_ROWS_OF_A_STORY},
                 votes DESC, split
    )
)
SELECT drafts.row_id, drafts.split AS given,
       coalesce(former.split, votes.split, drafts.split) AS split,
       former.split NOT NULL OR coalesce(is_former, false) AS was_published
FROM drafts
LEFT JOIN former ON former.doc_id = drafts.doc_id
LEFT JOIN votes ON votes.link_key = drafts.link_key
WHERE coalesce(former.split, votes.split, drafts.split) NOT NULL
"""
# A longer copy may displace a document of train in a rebuild, unless one could be held out.
_TIERS = f"""
SELECT row_id, row_id >> {ROW_BITS} AS unit, split, CASE
    WHEN $rebuild AND was_published AND split <> 'train' THEN {Tier.FORMERLY_HELD_OUT}
    WHEN $rebuild AND was_published AND bool_or(is_given AND NOT was_published) OVER ()
        THEN {Tier.FORMERLY_IN_TRAIN}
    WHEN is_given THEN {Tier.GIVEN_AS_HELD_OUT}
END::TINYINT AS tier
FROM (SELECT *, given <> 'train' AND split <> 'train' AS is_given FROM fixed)
ORDER BY row_id
"""
_OVERRULED = """
SELECT count(*), count(*) FILTER (split = 'train') FROM fixed WHERE given <> split
"""


def fix_splits(run: Run, drafts: Parts, published: Parts) -> dict[int, Slice]:
    """For each part, the splits that follow from other articles with the same link."""
    given = (drafts.read(part, ["split"])["split"] for part in drafts.by_number)
    if not published.by_number and all(each.null_count == len(each) for each in given):
        return {}
    with run.sql() as db:
        drafts.load(db, "drafts", _COLUMNS)
        # Only a rebuild has published articles among its drafts.
        columns = ["link_key", "split", *["doc_id"] * run.change.rebuild]
        former = (conformed(published.read(n, columns), _FORMER) for n in published.by_number)
        stream_rows(db, "published", former, _FORMER)
        db.execute(_CONCERNED, {"rebuild": run.change.rebuild}).execute(_FIXED)
        fixed = run.queried_units(
            "fixed splits", db.sql(_TIERS, params={"rebuild": run.change.rebuild})
        )
        [(overruled, into_train)] = db.sql(_OVERRULED).fetchall()
    if overruled:
        run.warnings.append(
            "Articles in another split than their source gave, to be with others of their link: "
            f"{overruled:,}."
            + f" Of those, {into_train:,} were meant for val or test, but train has their link."
            * bool(into_train)
        )
    return dict(fixed)


def assign_splits(
    columns: dict[str, pa.Array], fixed: pa.Table | None, shares: SplitSettings, rebuilding: bool
) -> dict[str, pa.Array]:
    """The columns `split` and `tier` for one part."""
    names = pa.array(SPLITS)
    hashed = hashed_splits(byte_rows(pc.coalesce(columns["link_key"], columns["text_key"])), shares)
    splits = np.array(pc.coalesce(pc.index_in(columns["split"], names), hashed))
    tiers = np.full(len(splits), -1)
    if fixed:
        rows = row_of(fixed["row_id"].to_numpy())
        splits[rows] = pc.index_in(fixed["split"], names)
        tiers[rows] = fixed["tier"].fill_null(-1)
    is_newly_held_out = rebuilding & (splits != SPLITS.index("train"))
    tiers = np.select([tiers >= 0, is_newly_held_out], [tiers, Tier.NEWLY_HELD_OUT], Tier.NEW)
    return {"split": names.take(splits), "tier": pa.array(tiers, pa.int8())}
