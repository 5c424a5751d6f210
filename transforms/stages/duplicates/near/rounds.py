"""Choosing which candidates to check, and dropping articles by the result.

One round is nearly always enough. In a crowd of similar articles, each is checked against only a
few; if those are dropped themselves, a further round holds the survivors against each other.
"""

import pyarrow as pa

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.settings.corpus import DedupeSettings
from newsmill.transforms.stages.duplicates.near.candidates import CANDIDATES
from newsmill.transforms.stages.duplicates.near.checks import CHECKED
from newsmill.transforms.work.database import Ledger, load
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.partitions import Buckets
from newsmill.transforms.work.slices import Routed, write_slices
from newsmill.transforms.work.verdicts import VERDICTS, best_first_sql

MOST_ROUNDS = 5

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
    FROM pairs JOIN articles AS other ON other.place = better
)
SELECT worse, better, crowded,
       least(by_rank, row_number() OVER (PARTITION BY worse ORDER BY excess DESC, by_rank))
           <= {_CHECKS} AS chosen
FROM ranked
"""
_SIMILAR = f"""
SELECT worse, better, similarity, copy.split = other.split AS same_split, other.split
FROM checked
JOIN articles AS copy ON copy.place = worse
JOIN articles AS other ON other.place = better
WHERE similarity >= CASE WHEN same_split THEN ? ELSE ? END
ORDER BY {best_first_sql("copy")}, similarity DESC, {best_first_sql("other")}
"""
_IN_A_CROWD = "(crowded OR NOT chosen)"
_UNSETTLED = f"""
SELECT count(*) FROM proposed
WHERE {_IN_A_CROWD} AND worse NOT IN (SELECT place FROM near_verdicts)
  AND worse IN (SELECT worse FROM checked WHERE similarity >= ?)
"""
_STANDING = "SELECT place FROM articles ANTI JOIN verdicts USING (place)"
_SURVIVORS = """
SELECT place, n_bytes
FROM articles ANTI JOIN near_verdicts USING (place)
WHERE place IN (SELECT unnest([worse, better]) FROM in_crowds)
"""
_SHARE = """
SELECT greatest(
    count(*) / (SELECT count(*) FROM articles), sum(n_bytes) / (SELECT sum(n_bytes) FROM articles)
) FROM survivors
"""


class Rounds:
    """Leaves its result in the ledger's table `near_verdicts`."""

    def __init__(self, ledger: Ledger, settings: DedupeSettings) -> None:
        self._ledger, self._settings = ledger, settings
        load(ledger, "checked", [], CHECKED)
        load(ledger, "near_verdicts", [], VERDICTS)
        ledger.execute("CREATE TABLE in_crowds AS SELECT worse, better FROM checked")

    def begin(self, buckets: Buckets, work: WorkFolder, *, first: bool) -> tuple[Buckets, Routed]:
        """A round's buckets, and the articles that take part in it."""
        query, share = _STANDING, 1.0
        if not first:
            self._ledger.execute(f"CREATE OR REPLACE TEMP TABLE survivors AS {_SURVIVORS}")
            query, [(share,)] = "SELECT place FROM survivors", self._ledger.sql(_SHARE).fetchall()
        buckets = buckets.for_share(work, share or 0)
        entrants = self._ledger.sql(query).to_arrow_table()
        units = buckets.holders(entrants["place"].to_numpy())
        return buckets, write_slices(work.file("entrants", 0), entrants, units)

    def pairs_to_check(self, work: WorkFolder) -> pa.Table:
        load(self._ledger, "candidates", work.files("candidates"), CANDIDATES)
        self._ledger.execute(_PROPOSED)
        self._ledger.execute(
            f"INSERT INTO in_crowds SELECT worse, better FROM proposed WHERE {_IN_A_CROWD}"
        )
        unchecked = "FROM proposed ANTI JOIN checked USING (worse, better) WHERE chosen"
        return self._ledger.sql(f"SELECT worse, better {unchecked} ORDER BY ALL").to_arrow_table()

    def judge(self, work: WorkFolder) -> bool:
        """Judge anew by all checks so far, and say whether that is final."""
        load(self._ledger, "just_checked", work.files("checked"), CHECKED)
        self._ledger.execute("INSERT INTO checked FROM just_checked")
        self._ledger.register("judged", self._verdicts())
        self._ledger.execute("CREATE OR REPLACE TABLE near_verdicts AS FROM judged")
        self._ledger.unregister("judged")
        unsettled = self._ledger.execute(_UNSETTLED, [self._settings.near_threshold]).fetchall()
        return unsettled == [(0,)]

    def _verdicts(self) -> pa.Table:
        """From the best article down, so that only a kept one can drop another: no chains."""
        settings = self._settings
        similar = self._ledger.execute(_SIMILAR, list(settings.thresholds()))
        dropped: set[int] = set()
        tables = [VERDICTS.empty_table()]
        while rows := similar.fetchmany(50_000):
            verdicts = []
            for worse, better, similarity, _, split in rows:
                if worse not in dropped and better not in dropped:
                    dropped.add(worse)
                    is_near = settings.near and similarity >= settings.near_threshold
                    reason = "near_duplicate" if is_near else "split_leak"
                    detail = f"similarity {similarity:.3f}" + ("" if is_near else f", in {split}")
                    verdicts.append((worse, better, reason, detail))
            tables.append(table_of(verdicts, VERDICTS))
        return pa.concat_tables(tables)
