"""Choosing the stories from which each feed's and each site's furniture is learnt."""

import math

import pyarrow as pa

from newsmill.transforms.work.parts import FIRST_PUBLISHED_PART, ROW_BITS, Parts
from newsmill.transforms.work.run import Run

_STORIES, _MOST_STORIES = 600, 6_000
# A sample stands for at most so many times its size. A larger feed gets one for each period of its
# dates, since sites change their pages.
_PERIOD = 10

_COLUMNS = ["row_id", "doc_id", "published", "run", "n_chars"]
_KEYS = ["feed_key", "site_key", "title_key", "link_key"]

# A site needs no sample of its own if it is all of one feed, and that feed nothing else.
_MEMBERS = f"""
CREATE TABLE members AS
WITH rows AS (
    SELECT row_id, doc_id, published, run, n_chars, feed_key, site_key,
           coalesce(title_key, unhex(doc_id)) AS title, coalesce(link_key, unhex(doc_id)) AS link,
           row_id < {FIRST_PUBLISHED_PART << ROW_BITS} AS is_new
    FROM articles
),
pairs AS (SELECT DISTINCT feed_key, site_key FROM rows),
sites AS (
    SELECT site_key FROM pairs WHERE $by_site AND site_key <> feed_key
    QUALIFY count(*) OVER (PARTITION BY feed_key) > 1 OR count(*) OVER (PARTITION BY site_key) > 1
),
scoped AS (
    SELECT feed_key AS scope, false AS is_site, * FROM rows
    UNION ALL
    SELECT site_key, true, * FROM rows SEMI JOIN sites USING (site_key)
)
FROM scoped SEMI JOIN (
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
    FROM drawn QUALIFY turn = min(turn) OVER (PARTITION BY scope, is_site, period, title)
),
stories AS (
    FROM titles QUALIFY turn = min(turn) OVER (PARTITION BY scope, is_site, period, link)
)
SELECT row_id, dense_rank() OVER (ORDER BY scope, is_site, period) AS sample, is_site, turn, n_chars
FROM stories QUALIFY count(*) OVER (PARTITION BY scope, is_site, period) >= $least
ORDER BY sample, turn
"""


def draw_samples(run: Run, parts: Parts) -> pa.Table:
    """A row for each story of each `sample`, for the feeds and sites that have new articles."""
    settings = run.settings.boilerplate
    least = {"least": settings.min_count}
    with run.sql() as db:
        parts.load(db, "articles", _COLUMNS + _KEYS)
        db.execute(_MEMBERS, least | {"by_site": settings.passages})
        # In fewer stories, `min_count` would hide what `min_share` asks for.
        enough = math.ceil(min(_MOST_STORIES, settings.min_count / max(settings.min_share, 1e-9)))
        size, context = max(_STORIES, enough), max(_STORIES // 3, enough)
        sizes = {"size": size, "context": context, "period": _PERIOD * size}
        return db.sql(_SAMPLES, params={**least, **sizes}).to_arrow_table()
