"""Which of the kept articles go into which shard."""

from newsmill.transforms.base.batches import unit_size
from newsmill.transforms.work.parts import FIRST_PUBLISHED_ROW, ROW_BITS
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.slices import SliceUnits
from newsmill.transforms.work.spending import Spends
from newsmill.transforms.work.sql import load
from newsmill.transforms.work.tables import WorkTable
from newsmill.transforms.work.verdicts import Articles

# What a document weighs beside its text, so that a shard of headlines is not of millions.
_WEIGHT = "(n_bytes + 256)"

# The shards are numbered from the largest down.
_PLAN = f"""
CREATE TABLE plan AS
WITH kinds AS (
    SELECT split, lang, sum({_WEIGHT})::BIGINT AS total, (total + $size - 1) // $size AS n,
           (total + n - 1) // n AS even
    FROM kept GROUP BY split, lang
), numbered AS (
    SELECT *, row_number() OVER (ORDER BY even DESC, split, lang) AS kind FROM kinds
), cut AS (
    SELECT row_id, kind,
           (sum({_WEIGHT}) OVER (PARTITION BY kind ORDER BY row_id ROWS UNBOUNDED PRECEDING)
            - {_WEIGHT})::BIGINT // even AS place
    FROM kept JOIN numbered USING (split, lang)
)
SELECT row_id, unit FROM cut JOIN (
    SELECT *, row_number() OVER (ORDER BY kind, place) - 1 AS unit
    FROM (SELECT DISTINCT kind, place FROM cut)
) USING (kind, place)
"""
_NEW_PARTS_READ = f"""
SELECT unit, list(DISTINCT row_id >> {ROW_BITS}) FROM plan
WHERE row_id < {FIRST_PUBLISHED_ROW} GROUP BY unit
"""


def plan_shards(run: Run, kept: Articles, reuse: WorkTable | None) -> tuple[SliceUnits, Spends]:
    """The row ids of each shard with their signals from `reuse`, and the texts that it spends.

    Each split and language is cut into shards of even size. They come in the order of the parts,
    so that the drafts' texts can go while the shards grow.
    """
    with run.sql() as db:
        kept.load(db, "kept", ["split", "lang", "n_bytes"])
        [(total,)] = db.sql(f"SELECT coalesce(sum({_WEIGHT}), 0) FROM kept").fetchall()
        db.execute(_PLAN, {"size": unit_size(total, units=48, least=4 << 20, most=256 << 20)})
        parts = dict(db.sql(_NEW_PARTS_READ).fetchall())
        if reuse:
            load(db, "reuse", reuse)
        rows = "plan LEFT JOIN reuse USING (row_id)" if reuse else "plan"
        units = run.queried_units("shard plan", db.sql(f"FROM {rows} ORDER BY unit, row_id"))
    texts = {part.number: part.texts.file(part.number) for part in kept.parts.new_parts()}
    spends = {unit: [texts[part] for part in read] for unit, read in parts.items()}
    return sorted(units, key=lambda unit: min(parts.get(unit[0], [0]))), spends
