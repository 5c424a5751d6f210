"""The table `dropped`, from the filters' drops and the passes' verdicts."""

from collections.abc import Sequence

import pyarrow as pa

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.cleaning.clean import Totals
from newsmill.transforms.stages.publishing.withheld import Withheld
from newsmill.transforms.work.parts import ROW_BITS
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.sql import load, load_rows
from newsmill.transforms.work.tables import WorkTable
from newsmill.transforms.work.verdicts import VERDICTS, Articles, Tier, best_first_sql

_NUMBERED_VERDICTS = VERDICTS.append(pa.field("pass", pa.int64()))
_WITHHELD = pa.schema({"part": pa.int64(), "label": pa.string()})
_LABELS = ["row_id", "doc_id", "id", "link", "lang", "feed", "n_chars", "tier", "split"]

_INVOLVED = "SELECT row_id FROM given UNION SELECT keeper FROM given WHERE keeper NOT NULL"
# An article may have several: it has two keys for its text, for one.
_ONE_VERDICT_EACH = f"""
CREATE TABLE verdicts AS
SELECT given.* FROM given LEFT JOIN labels AS other ON other.row_id = keeper
QUALIFY 1 = row_number() OVER (
    PARTITION BY given.row_id ORDER BY pass, {best_first_sql("other")}, reason, detail
)
"""
# The keeper of a link or a text may itself have given way in a later pass.
_FOLLOW_KEEPERS = """
UPDATE verdicts SET keeper = later.keeper,
    detail = concat_ws('; ', verdicts.detail, 'that copy was dropped too, as ' || later.reason)
FROM verdicts AS later WHERE later.row_id = verdicts.keeper
"""
_COPIES_OF_THE_REMOVED = f"""
UPDATE verdicts SET reason = '{Reason.REMOVED}', detail = label
FROM withheld WHERE part = keeper >> {ROW_BITS}
"""
_VERDICTS_AS_DROPS = """
INSERT INTO drops BY NAME
SELECT copy.* EXCLUDE (row_id, tier, split), reason, keeper.doc_id AS duplicate_of, detail
FROM verdicts
JOIN labels AS copy USING (row_id)
LEFT JOIN labels AS keeper ON keeper.row_id = verdicts.keeper
"""
_GIVEN_IN_VAIN = f"""
SELECT count(*), min(coalesce(copy.link, copy.id, copy.doc_id)) FROM verdicts
JOIN labels AS copy USING (row_id) JOIN labels AS kept ON kept.row_id = keeper
WHERE copy.tier = {Tier.GIVEN_AS_HELD_OUT} AND kept.split = 'train' AND reason <> '{Reason.REMOVED}'
"""


def record_drops(
    run: Run, totals: Totals, filtered: Sequence[WorkTable], articles: Articles, withheld: Withheld
) -> dict[str, int]:
    """Add all of the run's drops to the corpus. Returns their number for each reason."""
    verdicts = (
        rows.append_column("pass", pa.repeat(number, len(rows)))
        for number, table in enumerate(articles.verdicts)
        for rows in table.read_all()
    )
    with run.sql() as db:
        load(db, "drops", *filtered)
        load_rows(db, "given", verdicts, _NUMBERED_VERDICTS)
        labels = articles.parts.fetch(db.sql(_INVOLVED).to_arrow_table()["row_id"], _LABELS)
        load_rows(db, "labels", labels, articles.parts.schema(_LABELS))
        db.execute(_ONE_VERDICT_EACH)
        while db.execute(_FOLLOW_KEEPERS).fetchall() != [(0,)]:
            pass
        labelled = [(part, each.label) for part, each in withheld.removals.items()]
        load_rows(db, "withheld", [table_of(labelled, _WITHHELD)], _WITHHELD)
        db.execute(_COPIES_OF_THE_REMOVED)
        db.execute(_VERDICTS_AS_DROPS)
        run.add_rows(DROPPED, db.sql("FROM drops ORDER BY reason, doc_id, detail"))
        counts = dict(db.sql("SELECT reason, count(*) FROM drops GROUP BY 1 ORDER BY 1").fetchall())
        [(given_in_vain, example)] = db.sql(_GIVEN_IN_VAIN).fetchall()
    if given_in_vain:
        run.warnings.append(
            "Rows that the source puts in val or test, dropped as a copy is already published in "
            f"train: {given_in_vain:,}, such as {example}. To put them in their copies' place, "
            "name their file under [benchmarks] and add --rebuild."
        )
    if not run.change.extended and sum(counts.values()) == totals.taken_in:
        fates = counts | {"held back": totals.held_back}
        told = "".join(f", {count:,} {fate}" for fate, count in fates.items() if count)
        raise InputError(f"The sources hold no article to keep: {totals.rows:,} rows{told}.")
    return counts
