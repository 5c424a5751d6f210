-- By feed, those that most need a look first: shares of tokens in flawed documents, and rows lost
WITH kept AS (
    SELECT feed, lang, sum(documents)::BIGINT AS documents, sum(tokens) AS tokens,
           {flaws},
           round(sum(furniture) / sum(measured), 3) AS furniture
    FROM {feed_sums} GROUP BY feed, lang
), lost AS (
    SELECT feed, lang, sum(unusable)::BIGINT AS unusable, sum(duplicates)::BIGINT AS duplicates
    FROM {feed_losses} GROUP BY feed, lang
)
SELECT coalesce(kept.feed, lost.feed) AS feed, coalesce(kept.lang, lost.lang) AS lang,
       coalesce(documents, 0) AS documents, coalesce(tokens, 0) AS tokens,
       kept.* EXCLUDE (feed, lang, documents, tokens),
       coalesce(unusable, 0) AS unusable, coalesce(duplicates, 0) AS duplicates
FROM kept FULL JOIN lost
    ON kept.feed IS NOT DISTINCT FROM lost.feed AND kept.lang = lost.lang
-- A large feed with a few flaws comes after a smaller one that is all flaws.
ORDER BY sqrt(tokens) * flawed ** 2 DESC NULLS LAST, unusable DESC, 1, 2;
