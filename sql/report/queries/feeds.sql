-- Each language's three largest feeds
SELECT lang, feed, sum(documents), sum(tokens) AS total
FROM feed_sums
WHERE feed IS NOT NULL
GROUP BY lang, feed
QUALIFY row_number() OVER (PARTITION BY lang ORDER BY total DESC, feed) <= 3
ORDER BY total DESC, lang, feed;
