"""The pass that keeps `val` and `test` documents from being mostly sentences that `train` has.

Such a pair need not be similar: a teaser is a small part of its article. As with copies, the side
with the worse tier gives way, and of equal ones the held-out article.
"""

from functools import partial
from itertools import product
from types import NoneType

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from newsmill.transforms.base.columns.texts import flags, whole
from newsmill.transforms.corpus.keys.sentences import sentence_sizes
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.sql import load, load_rows
from newsmill.transforms.work.tables import WorkTable
from newsmill.transforms.work.verdicts import VERDICTS, Articles, Tier

_KEYS = pa.schema({"key": pa.uint64()})
_SENTENCES = pa.schema({"row_id": pa.int64(), "key": pa.uint64(), "size": pa.int64()})
# A sentence that more articles have is a stock phrase, and is no reason to drop them all.
_MOST_HOLDERS = 20
# With what rounding may add to it.
_HALF = 0.5 + 1e-9
# A sentence weighs its size to this power: so they count by their number, and then by their bytes.
_POWERS = (0, 1)

# Each sentence of a held-out article, with the best of the articles in train that have it.
_SHARED = f"""
CREATE OR REPLACE TABLE shared AS
SELECT row_id, key, size, tier, holders, keeper,
       pow(size, $power) / sum(pow(size, $power)) OVER (PARTITION BY row_id) AS share,
       best_tier = {Tier.PUBLISHED} AS is_published,
       best_tier > tier AND holders <= {_MOST_HOLDERS} AS may_go
FROM held_out JOIN articles USING (row_id)
LEFT JOIN (
    SELECT key, count(DISTINCT row_id) AS holders, min(tier) AS best_tier,
           arg_min(row_id, (tier, doc_id)) AS keeper
    FROM holders JOIN articles USING (row_id) GROUP BY key
) USING (key)
"""
_LEAKS = f"""
CREATE OR REPLACE TABLE leaks AS
SELECT row_id, tier, sum(share) AS share, coalesce(sum(share) FILTER (NOT may_go), 0) AS stays,
       coalesce(sum(share) FILTER (is_published), 0) AS published,
       arg_max(keeper, (size, key)) AS keeper
FROM shared WHERE holders > 0 GROUP BY row_id, tier HAVING sum(shared.share) > {_HALF}
"""
# The holders of the rarest and longest sentences, of as few sentences as are needed.
_TRAIN_GIVES_WAY = f"""
INSERT INTO verdicts
WITH going AS (
    SELECT key, row_id AS keeper FROM shared JOIN leaks USING (row_id)
    WHERE may_go AND stays <= {_HALF}
    QUALIFY leaks.share + shared.share - sum(shared.share) OVER (
        PARTITION BY row_id ORDER BY holders, size DESC, key ROWS UNBOUNDED PRECEDING
    ) > {_HALF}
)
SELECT holders.row_id, arg_min(keeper, doc_id), '{Reason.SPLIT_LEAK}',
       'has sentences that are most of a document in ' || arg_min(split, doc_id)
FROM holders SEMI JOIN articles USING (row_id)
JOIN going USING (key) JOIN articles AS kept ON kept.row_id = keeper
GROUP BY holders.row_id
"""
_HELD_OUT_GIVES_WAY = f"""
INSERT INTO verdicts
SELECT row_id, keeper, '{Reason.SPLIT_LEAK}',
       format('{{:.0f}}% of its sentences in train', share * 100)
FROM leaks WHERE tier >= {Tier.NEW}
"""
_REMAINING = f"""
SELECT doc_id FROM leaks JOIN articles USING (row_id, tier)
WHERE tier < {Tier.NEW} AND (tier > {Tier.PUBLISHED} OR published <= {_HALF})
"""


def drop_sentence_leaks(run: Run, articles: Articles, withheld: Parts) -> Articles:
    settings = run.settings.dedupe
    documents = articles.among(articles.parts.by_number.keys() - withheld.by_number.keys())
    if not (settings.leaks and settings.sentence_leaks and (parts := documents.parts).new_parts()):
        return articles
    with run.sql() as db:
        documents.load(db, "articles", ["doc_id", "split", "tier"])
        row_ids = db.sql("SELECT row_id FROM articles WHERE split <> 'train'").to_arrow_table()
        if not len(row_ids):
            return articles
        held_out = parts.fetch(row_ids["row_id"], ["row_id", "sentence_keys"])
        load_rows(db, "held_out", map(_sentences, held_out), _SENTENCES)
        keys = run.new_table("held-out sentences", _KEYS)
        keys.write(0, db.sql("SELECT DISTINCT key FROM held_out ORDER BY key").to_arrow_table())
        holders = run.new_table("holders of held-out sentences", _SENTENCES)
        find = partial(_find_holders, parts, keys, holders)
        run.executor.for_each("held-out sentences", find, parts.units(), NoneType)
        load(db, "holders", holders)
        load_rows(db, "verdicts", [], VERDICTS)
        for judge, power in product((_TRAIN_GIVES_WAY, _HELD_OUT_GIVES_WAY), _POWERS):
            _with_leaks(db, power).execute(judge)
        remaining = {
            doc_id
            for power in _POWERS
            for (doc_id,) in _with_leaks(db, power).execute(_REMAINING).fetchall()
        }
        verdicts = run.new_table("sentence verdicts", VERDICTS)
        verdicts.write(0, db.sql("FROM verdicts ORDER BY row_id").to_arrow_table())
    if remaining:
        run.warnings.append(
            f"Documents of val or test that are mostly sentences of train: {len(remaining):,}, "
            f"such as {min(remaining)}. They are published or have their split from the source, "
            "and those sentences are published or in too many articles."
        )
    return articles.without(verdicts)


def _with_leaks(db: DuckDBPyConnection, power: int) -> DuckDBPyConnection:
    """Make the table `leaks` for the articles that have no verdict so far."""
    db.execute("DELETE FROM articles WHERE row_id IN (SELECT row_id FROM verdicts)")
    return db.execute(_SHARED, {"power": power}).execute(_LEAKS)


def _sentences(articles: pa.Table) -> pa.Table:
    lists = whole(articles["sentence_keys"])
    keys = lists.flatten().to_numpy()
    row_ids = articles["row_id"].take(pc.list_parent_indices(lists))
    return pa.table([row_ids, keys, sentence_sizes(keys)], schema=_SENTENCES)


def _find_holders(parts: Parts, keys: WorkTable, out: WorkTable, part: int, _: None) -> None:
    """Store the sentences that a part's articles of train have among `keys`, which are sorted."""
    articles = parts.read(part, ["row_id", "split", "sentence_keys"])
    found = _sentences(articles.filter(flags(pc.equal(articles["split"], "train"))))
    wanted, own = whole(keys.read(0)["key"]).to_numpy(), found["key"].to_numpy()
    nearest = wanted.take(wanted.searchsorted(own), mode="clip") if len(wanted) else own + 1
    out.write(part, found.filter(np.equal(nearest, own)))
