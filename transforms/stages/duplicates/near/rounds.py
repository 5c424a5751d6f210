"""The pass that drops near duplicates and leaks, in rounds of proposing, checking and judging.

One round is nearly always enough. In a crowd that is too large to compare all with all, each
article is checked against only a few, and further rounds hold the survivors against each other.
"""

from collections.abc import Sequence

import pyarrow as pa

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.corpus.keys.minhash import BANDS
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.settings.corpus import DedupeSettings
from newsmill.transforms.stages.duplicates.near import crowds
from newsmill.transforms.stages.duplicates.near.candidates import (
    CANDIDATES,
    FindCandidates,
    bands_of,
)
from newsmill.transforms.stages.duplicates.near.checks import CHECKED, check_pairs
from newsmill.transforms.work.partitions import Partitions
from newsmill.transforms.work.parts import (
    FIRST_PUBLISHED_ROW,
    Parts,
)
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.sieve import Sieve
from newsmill.transforms.work.sql import Sql, load, load_rows
from newsmill.transforms.work.tables import WorkTable
from newsmill.transforms.work.units import Unit
from newsmill.transforms.work.verdicts import VERDICTS, Articles, Tier, best_first_sql

_MOST_ROUNDS = 5

# Of an article's candidates, so many of the best are checked, and so many of the most alike.
_CHECKS = 8

# The table `articles` has the new ones, and those published ones that are in a pair.
_COLUMNS = ["row_id", "doc_id", "split", "tier", "n_chars", "n_bytes"]
_NOT_LOADED = f"""
SELECT DISTINCT row_id FROM (SELECT unnest([worse, better]) AS row_id FROM candidates)
ANTI JOIN articles USING (row_id) WHERE row_id >= {FIRST_PUBLISHED_ROW}
"""
_PROPOSED = f"""
CREATE OR REPLACE TABLE proposed AS
WITH pairs AS (
    SELECT worse, better, max(excess) AS excess, bool_or(crowded) AS crowded
    FROM candidates GROUP BY ALL
), ranked AS (
    SELECT pairs.*,
           row_number() OVER (PARTITION BY worse ORDER BY {best_first_sql("other")}) AS by_rank
    FROM pairs JOIN articles AS other ON other.row_id = better
)
SELECT worse, better, crowded,
       least(by_rank, row_number() OVER (PARTITION BY worse ORDER BY excess DESC, by_rank))
           <= {_CHECKS} AS chosen
FROM ranked
"""
# A purged article has no text left, so the estimate decides. It gets over one standard deviation
# of leeway, as a copy that comes back is the worse fault.
_LIKE_THE_PURGED = f"""
INSERT INTO checked
SELECT worse, better, max(excess + if(copy.split = purged.split, ?, ?)) + 0.05
FROM candidates
JOIN articles AS copy ON copy.row_id = worse AND copy.tier > {Tier.PUBLISHED}
JOIN articles AS purged ON purged.row_id = better AND purged.n_chars = 0
GROUP BY ALL
"""
# A connected group is a crowd if some of its plausible pairs would go unchecked.
_CROWDS = """
CREATE OR REPLACE TABLE crowds AS
SELECT row_id, crowd, count(*) OVER whole <= ? AND sum(n_bytes) OVER whole <= ? AS fits
FROM groups JOIN articles USING (row_id)
WHERE crowd IN (
    SELECT crowd FROM groups JOIN proposed ON worse = row_id WHERE crowded OR NOT chosen
)
WINDOW whole AS (PARTITION BY crowd)
"""
_PAIRS_TO_CHECK = f"""
SELECT worse, better FROM proposed ANTI JOIN checked USING (worse, better)
WHERE chosen AND worse IN (SELECT row_id FROM articles WHERE tier > {Tier.PUBLISHED})
  AND worse NOT IN (SELECT row_id FROM crowds WHERE fits)
ORDER BY ALL
"""
_CROWDS_TO_CHECK = f"""
SELECT crowd, row_id, split, tier FROM crowds JOIN articles USING (row_id) WHERE fits
ORDER BY {best_first_sql("articles")}
"""
_SIMILAR = f"""
SELECT worse, better, similarity, copy.split = other.split AS same_split, other.split
FROM checked
JOIN articles AS copy ON copy.row_id = worse
JOIN articles AS other ON other.row_id = better
WHERE similarity >= CASE WHEN same_split THEN ? ELSE ? END
ORDER BY {best_first_sql("copy")}, similarity DESC, {best_first_sql("other")}
"""
# All that were ever in a crowd too large, and what the last round made of them.
_STANDING = """
CREATE OR REPLACE TABLE standing AS
SELECT row_id, n_bytes, tier,
       row_id NOT IN (SELECT row_id FROM verdicts) AS is_kept,
       row_id IN (SELECT row_id FROM entrants) AS took_part,
       row_id IN (SELECT row_id FROM crowds WHERE NOT fits) AS is_crowded
FROM articles SEMI JOIN in_large_crowds USING (row_id)
"""
_NEXT_ENTRANTS = """
CREATE OR REPLACE TABLE survivors AS SELECT row_id FROM standing WHERE is_kept;
CREATE OR REPLACE VIEW entrants AS FROM survivors
"""
# The kept ones not yet compared in full, those just dropped or restored, and the survivors' share.
_OUTLOOK = f"""
SELECT count(*) FILTER (is_kept AND tier > {Tier.PUBLISHED} AND (is_crowded OR NOT took_part)),
       count(*) FILTER (is_kept <> took_part),
       greatest(count(*) FILTER (is_kept) / (SELECT count(*) FROM articles),
                sum(n_bytes) FILTER (is_kept) / (SELECT sum(n_bytes) FROM articles))
FROM standing
"""


def drop_similar(run: Run, articles: Articles) -> Articles:
    settings, parts = run.settings.dedupe, articles.parts
    if not (parts.new_parts() and (settings.near or settings.leaks)):
        return articles
    partitions = everywhere = Partitions.for_parts(parts)
    sieve = Sieve.of_new(
        run, "new bands", parts, lambda part: bands_of(parts.read(part, ["signature"])), BANDS
    )
    entrants: Sequence[Unit] = articles.units(run, "entrants")
    with run.sql() as db:
        articles.new.load(db, "articles", _COLUMNS[1:])
        load_rows(db, "checked", [], CHECKED)
        db.execute("CREATE TABLE in_large_crowds (row_id BIGINT)")
        db.execute("CREATE VIEW entrants AS SELECT row_id FROM articles")
        for number in range(1, _MOST_ROUNDS + 1):
            candidates = run.new_table(f"round {number} candidates", CANDIDATES)
            if entrants:
                name = f"similar signatures, round {number}"
                run.executor.shuffle(
                    FindCandidates(name, entrants, partitions, parts, settings, candidates, sieve)
                )
            _propose(db, parts, settings, candidates)
            _check(run, db, f"round {number}", parts, partitions)
            verdicts = _judge(db, settings)
            load_rows(db, "verdicts", [verdicts], VERDICTS)
            db.execute(_STANDING)
            [(unsettled, changed, share)] = db.sql(_OUTLOOK).fetchall()
            if not (unsettled and changed):
                break
            db.execute(_NEXT_ENTRANTS)
            partitions = everywhere.for_share(share)
            # Sorted, so that a run which carries on makes the same slices.
            listed = db.sql("FROM entrants ORDER BY row_id").to_arrow_table()
            entrants = run.new_units(f"entrants after round {number}", partitions.by_part(listed))
    if unsettled:
        run.warnings.append(
            f"Articles kept from a crowd too large to compare in full: {unsettled:,}. They follow "
            "one template, and may have near duplicates, also in another split."
        )
    (out := run.new_table("near verdicts", VERDICTS)).write(0, verdicts)
    return articles.without(out)


def _propose(db: Sql, parts: Parts, settings: DedupeSettings, candidates: WorkTable) -> None:
    """Choose the pairs to check, and find the crowds that the candidates form."""
    load(db, "candidates", candidates)
    parts.load_more(db, "articles", _COLUMNS, _NOT_LOADED)
    db.execute(_PROPOSED)
    db.execute(_LIKE_THE_PURGED, list(settings.thresholds()))
    pairs = db.sql("SELECT worse, better FROM proposed").to_arrow_table()
    groups = crowds.connected_groups(*(side.to_numpy() for side in pairs.columns))
    load_rows(db, "groups", [groups], groups.schema)
    db.execute(_CROWDS, [crowds.MOST_MEMBERS, crowds.MOST_BYTES])
    db.execute("INSERT INTO in_large_crowds SELECT row_id FROM crowds WHERE NOT fits")


def _check(run: Run, db: Sql, name: str, parts: Parts, partitions: Partitions) -> None:
    """Compare the crowds that fit in full, and elsewhere the chosen pairs not checked yet."""
    pairs, members = (db.sql(each).to_arrow_table() for each in (_PAIRS_TO_CHECK, _CROWDS_TO_CHECK))
    if pairs.num_rows or members.num_rows:
        load(db, "just_checked", check_pairs(run, name, parts, partitions, pairs, members))
        db.execute("INSERT INTO checked FROM just_checked")


def _judge(db: Sql, settings: DedupeSettings) -> pa.Table:
    """The verdicts by all checks so far. Only a kept article drops another: there are no chains."""
    similar = db.execute(_SIMILAR, list(settings.thresholds()))
    dropped: set[int] = set()
    tables = [VERDICTS.empty_table()]
    while rows := similar.fetchmany(50_000):
        verdicts = []
        for worse, better, similarity, _, split in rows:
            if worse not in dropped and better not in dropped:
                dropped.add(worse)
                is_near = settings.near and similarity >= settings.near_threshold
                reason = Reason.NEAR_DUPLICATE if is_near else Reason.SPLIT_LEAK
                detail = f"similarity {similarity:.3f}" + ("" if is_near else f", in {split}")
                verdicts.append((worse, better, reason, detail))
        tables.append(table_of(verdicts, VERDICTS))
    return pa.concat_tables(tables)
