"""Choosing the stories from which each feed's and each site's furniture is learnt."""

import math
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import conformed, rebatch
from newsmill.transforms.base.columns.hashes import from_hex, leading_words
from newsmill.transforms.base.columns.texts import columns_of
from newsmill.transforms.work.parts import FIRST_PUBLISHED_PART, FIRST_PUBLISHED_ROW, Parts
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.sql import load_rows, stream_rows

_STORIES, _MOST_STORIES = 500, 6_000
# A sample stands for at most so many times its size. A larger feed gets one for each period of its
# dates, since sites change their pages.
_PERIOD = 16
# Published stories fill a sample up if they are among about so many of the corpus's latest. The
# others lie far apart, and a few rare feeds would have each night unpack all of the text.
_RECENT = 1_000_000
# A feed's furniture is also that of the site to which so many of its stories link.
OF_ONE_SITE = 0.8

_STORY_KEYS = ["title_key", "link_key"]
_ARTICLES = pa.schema(
    [
        *(("row_id", pa.int64()), ("published", pa.timestamp("us"))),
        *(("run", pa.int32()), ("n_chars", pa.int64())),
        *((name, pa.uint64()) for name in ("doc_id", "feed_key", "site_key", *_STORY_KEYS)),
    ]
)

_DATES = ["run", "published"]
_RANKED = ["row_id", "feed_key", "site_key", *_DATES, "doc_id"]

_RECENT_DAYS = """
CREATE TABLE recent_days AS
SELECT run AS recent_run, published::DATE AS day FROM dates GROUP BY recent_run, day
QUALIFY sum(count(*)) OVER (ORDER BY recent_run DESC, day DESC) - count(*) < ?
"""
# Of the published articles, no others than the latest of each feed and site can be drawn.
_LATEST = """
CREATE TABLE latest AS
SELECT feed_key, site_key, count(*) AS count,
       min_by(row_id, (-run, -epoch_us(published), doc_id), {context})
           [:greatest(count(recent_run), {however_old})] AS row_ids
FROM older LEFT JOIN recent_days ON run = recent_run AND published::DATE IS NOT DISTINCT FROM day
GROUP BY feed_key, site_key
"""
# A site's sample is drawn from those feeds that are too small or too mixed to speak for it, unless
# that would be one feed's sample over again.
_MEMBERS = f"""
CREATE TABLE members AS
WITH rows AS (
    SELECT *, row_id < {FIRST_PUBLISHED_ROW} AS is_new FROM articles
),
pairs AS (
    SELECT feed_key, site_key, sum(count) AS n, n / sum(n) OVER (PARTITION BY feed_key) AS share
    FROM (
        SELECT feed_key, site_key, 1 AS count FROM rows WHERE is_new
        UNION ALL SELECT feed_key, site_key, count FROM latest
    )
    GROUP BY feed_key, site_key
),
pooled AS (
    FROM pairs WHERE $by_site AND (n < $context OR share < {OF_ONE_SITE})
    QUALIFY share < 1 OR count(*) OVER (PARTITION BY site_key) > 1
),
scoped AS (
    SELECT feed_key AS scope, false AS is_site, * FROM rows
    UNION ALL
    SELECT site_key, true, * FROM rows SEMI JOIN pooled USING (feed_key, site_key)
)
SELECT * EXCLUDE (feed_key, site_key) FROM scoped SEMI JOIN (
    SELECT scope, is_site FROM scoped GROUP BY ALL HAVING bool_or(is_new) AND count(*) >= $least
) USING (scope, is_site)
"""
# New articles come first, in random order, and the latest published ones fill up a small sample.
# Versions of a story share their title or their link, and count once.
_SAMPLES = """
WITH periods AS (
    SELECT *, CASE WHEN is_new THEN
        (row_number() OVER (same ORDER BY published, doc_id) - 1)
        * ceil(count(*) OVER same / $period)::BIGINT // count(*) OVER same
    ELSE 0 END AS period
    FROM members WINDOW same AS (PARTITION BY scope, is_site, is_new)
),
drawn AS (
    SELECT *, row_number() OVER (
        PARTITION BY scope, is_site, period
        ORDER BY is_new DESC, run DESC, CASE WHEN NOT is_new THEN published END DESC, doc_id
    ) AS turn
    FROM periods QUALIFY turn <= CASE WHEN is_new THEN $size ELSE $context END
),
titles AS (
    FROM drawn QUALIFY turn = min(turn) OVER (PARTITION BY scope, is_site, period, title_key)
),
stories AS (
    FROM titles QUALIFY turn = min(turn) OVER (PARTITION BY scope, is_site, period, link_key)
)
SELECT row_id, dense_rank() OVER (ORDER BY scope, is_site, period) AS sample, is_site, turn, n_chars
FROM stories QUALIFY count(*) OVER (PARTITION BY scope, is_site, period) >= $least
ORDER BY sample, turn
"""


def draw_samples(run: Run, parts: Parts) -> pa.Table:
    """A row for each story of each `sample`, for the feeds and sites that have new articles."""
    settings = run.settings.boilerplate
    # In fewer stories, `min_count` would hide what `min_share` asks for.
    enough = math.ceil(min(_MOST_STORIES, settings.min_count / max(settings.min_share, 1e-9)))
    size, context = max(_STORIES, enough), max(_STORIES // 3, enough)
    # The rarest feed still gets enough stories to show what half of them have.
    however_old = min(context, 2 * settings.min_count)
    both = {"least": settings.min_count, "context": context}
    published = [number for number in parts.by_number if number >= FIRST_PUBLISHED_PART]
    with run.sql() as db:
        stream_rows(db, "dates", (parts.read(n, _DATES) for n in published), parts.schema(_DATES))
        db.execute(_RECENT_DAYS, [_RECENT])
        older = (_as_numbers(parts.read(number, _RANKED)) for number in published)
        stream_rows(db, "older", older, _ARTICLES)
        db.execute(_LATEST.format(context=context, however_old=however_old))
        latest = db.sql("SELECT unnest(row_ids) FROM latest").to_arrow_table()[0]
        new = (parts.read(part.number, _ARTICLES.names) for part in parts.new_parts())
        articles = chain(new, rebatch(parts.fetch(latest, _ARTICLES.names), 1 << 20))
        load_rows(db, "articles", map(_as_numbers, articles), _ARTICLES)
        db.execute(_MEMBERS, both | {"by_site": settings.passages})
        sizes = {"size": size, "period": _PERIOD * size}
        return db.sql(_SAMPLES, params=both | sizes).to_arrow_table()


def _as_numbers(articles: pa.Table) -> pa.Table:
    """With 64 bits of each hash, which sort several times faster."""
    columns = columns_of(articles)
    doc_ids = from_hex(columns["doc_id"])
    keys = {
        name: leading_words(pc.coalesce(columns[name], doc_ids))
        for name in _STORY_KEYS
        if name in columns
    }
    return conformed(pa.table(columns | keys | {"doc_id": leading_words(doc_ids)}), _ARTICLES)
