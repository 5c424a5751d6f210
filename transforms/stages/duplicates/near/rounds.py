"""The pass that drops near duplicates and leaks, in rounds of proposing, checking and judging.

One round is nearly always enough. In a crowd of similar articles, each is checked against only a
few; if those are dropped themselves, a further round holds the survivors against each other.
"""

import pyarrow as pa

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.settings.corpus import DedupeSettings
from newsmill.transforms.stages.duplicates.near.candidates import CANDIDATES, FindCandidates
from newsmill.transforms.stages.duplicates.near.checks import CHECKED, check_pairs
from newsmill.transforms.work.partitions import Partitions
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.sql import Sql, load, load_rows
from newsmill.transforms.work.verdicts import VERDICTS, Articles, best_first_sql

_MOST_ROUNDS = 5

# Of an article's candidates, so many of the best are checked, and so many of the most alike.
_CHECKS = 8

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
_SIMILAR = f"""
SELECT worse, better, similarity, copy.split = other.split AS same_split, other.split
FROM checked
JOIN articles AS copy ON copy.row_id = worse
JOIN articles AS other ON other.row_id = better
WHERE similarity >= CASE WHEN same_split THEN ? ELSE ? END
ORDER BY {best_first_sql("copy")}, similarity DESC, {best_first_sql("other")}
"""
_IN_A_CROWD = "(crowded OR NOT chosen)"
_UNSETTLED = f"""
SELECT count(*) FROM proposed
WHERE {_IN_A_CROWD} AND worse NOT IN (SELECT row_id FROM verdicts)
  AND worse IN (SELECT worse FROM checked WHERE similarity >= ?)
"""
_SURVIVORS = """
CREATE OR REPLACE TABLE survivors AS
SELECT row_id, n_bytes
FROM articles ANTI JOIN verdicts USING (row_id)
WHERE row_id IN (SELECT unnest([worse, better]) FROM in_crowds)
"""
_SHARE = """
SELECT greatest(
    count(*) / (SELECT count(*) FROM articles), sum(n_bytes) / (SELECT sum(n_bytes) FROM articles)
) FROM survivors
"""


def drop_similar(run: Run, articles: Articles) -> Articles:
    settings, parts = run.settings.dedupe, articles.parts
    if not (parts.new_parts() and (settings.near or settings.leaks)):
        return articles
    verdicts, everywhere = VERDICTS.empty_table(), Partitions.for_parts(parts)
    with run.sql() as db:
        articles.load(db, "articles", ["doc_id", "split", "tier", "n_chars", "n_bytes"])
        load_rows(db, "checked", [], CHECKED)
        db.execute("CREATE TABLE in_crowds AS SELECT worse, better FROM checked")
        entrants, partitions = "articles", everywhere
        for number in range(1, _MOST_ROUNDS + 1):
            listed = db.sql(f"SELECT row_id FROM {entrants}").to_arrow_table()
            # Sorted, so that a run which carries on makes the same slices.
            pairs = _propose(
                run, db, f"round {number}", parts, partitions, listed.sort_by("row_id")
            )
            if not pairs.num_rows:
                break
            load(db, "just_checked", check_pairs(run, f"round {number}", parts, partitions, pairs))
            db.execute("INSERT INTO checked FROM just_checked")
            verdicts = _judge(db, settings)
            load_rows(db, "verdicts", [verdicts], VERDICTS)
            if db.execute(_UNSETTLED, [settings.near_threshold]).fetchall() == [(0,)]:
                break
            db.execute(_SURVIVORS)
            [(share,)] = db.sql(_SHARE).fetchall()
            entrants, partitions = "survivors", everywhere.for_share(share or 0)
    (out := run.new_table("near verdicts", VERDICTS)).write(0, verdicts)
    return articles.without(out)


def _propose(
    run: Run, db: Sql, name: str, parts: Parts, partitions: Partitions, entrants: pa.Table
) -> pa.Table:
    """The pairs among these articles that are worth checking, and are not checked yet."""
    candidates = run.new_table(f"{name} candidates", CANDIDATES)
    if units := run.new_units(f"{name} entrants", partitions.by_part(entrants)):
        name, settings = f"similar signatures, {name}", run.settings.dedupe
        run.executor.shuffle(FindCandidates(name, units, partitions, parts, settings, candidates))
    load(db, "candidates", candidates)
    db.execute(_PROPOSED)
    db.execute(f"INSERT INTO in_crowds SELECT worse, better FROM proposed WHERE {_IN_A_CROWD}")
    unchecked = "FROM proposed ANTI JOIN checked USING (worse, better) WHERE chosen"
    return db.sql(f"SELECT worse, better {unchecked} ORDER BY ALL").to_arrow_table()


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
