"""The pass that keeps `val` and `test` documents from being mostly sentences that `train` has.

Such a pair need not be similar: a teaser is a small part of its article. As with copies, the side
with the worse tier gives way, and of equal ones the held-out article.
"""

from functools import partial
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from newsmill.transforms.base.columns.texts import flags, rows_where, whole
from newsmill.transforms.corpus.keys.sentences import sentence_sizes
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.stages.duplicates.reuse import new_sentences, sentences_of
from newsmill.transforms.work.parts import (
    FIRST_PUBLISHED_ROW,
    Parts,
)
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.sieve import Sieve
from newsmill.transforms.work.sql import load, load_rows
from newsmill.transforms.work.tables import WorkTable
from newsmill.transforms.work.verdicts import VERDICTS, Articles, Tier

_COLUMNS = ["row_id", "doc_id", "split", "tier"]
_SENTENCES = pa.schema({"row_id": pa.int64(), "key": pa.uint64(), "size": pa.int64()})
# A sentence that more articles have is a stock phrase, and is no reason to drop them all.
_MOST_HOLDERS = 20
# With what rounding may add to it.
_HALF = 0.5 + 1e-9
# A sentence weighs its size to this power: so they count by their number, and then by their bytes.
_POWERS = (0, 1)

_ONLY_SHARED = """
DELETE FROM holders WHERE key NOT IN (SELECT key FROM held_out);
DELETE FROM held_out WHERE row_id NOT IN (SELECT row_id FROM held_out SEMI JOIN holders USING (key))
"""
_PUBLISHED = f"""
SELECT DISTINCT row_id FROM (SELECT row_id FROM held_out UNION ALL SELECT row_id FROM holders)
WHERE row_id >= {FIRST_PUBLISHED_ROW}
"""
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
    held_out, holders = (run.new_table(name, _SENTENCES) for name in ("held out", "holders"))
    find = partial(_find_held_out, parts, new_sentences(run, "new sentences", parts), held_out)
    if not (count := sum(run.executor.for_each("held-out articles", find, parts.units(), int))):
        return articles
    keys = (rows["key"].to_numpy() for rows in held_out.read_all(["key"]))
    find = partial(_find_holders, parts, Sieve.of(run, "held-out sentences", keys, count), holders)
    run.executor.for_each("held-out sentences", find, parts.units(), int)
    with run.sql() as db:
        load(db, "held_out", held_out)
        load(db, "holders", holders)
        db.execute(_ONLY_SHARED)
        documents.new.load(db, "articles", _COLUMNS[1:])
        parts.load_more(db, "articles", _COLUMNS, _PUBLISHED)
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


def _find_held_out(parts: Parts, new: Sieve, out: WorkTable, part: int, _: None) -> int:
    """Store the sentences of those held-out articles that have one of the `new` sentences."""
    articles = _sentences_in(parts, part, train=False)
    concerned = pc.is_in(articles["row_id"], whole(sentences_of(articles, new)["row_id"]))
    return _store(out, part, sentences_of(articles.filter(concerned), Sieve()))


def _find_holders(parts: Parts, held_out: Sieve, out: WorkTable, part: int, _: None) -> int:
    """Store the sentences of a part's articles of train that may be `held_out`."""
    return _store(out, part, sentences_of(_sentences_in(parts, part, train=True), held_out))


def _sentences_in(parts: Parts, part: int, *, train: bool) -> pa.Table:
    """The sentence keys of a part's articles on one side. A shard of the other is not read."""
    columns = ["row_id", "sentence_keys"]
    wanted = flags(pc.equal(parts.read(part, ["split"])["split"], "train")) == train
    if not wanted.any():
        return parts.schema(columns).empty_table()
    return rows_where(parts.read(part, columns), wanted)


def _store(out: WorkTable, part: int, sentences: pa.Table) -> int:
    sizes = sentence_sizes(sentences["key"].to_numpy())
    out.write(part, sentences.append_column("size", pa.array(sizes)))
    return len(sentences)
