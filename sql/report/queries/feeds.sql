-- Each language's three largest feeds
SELECT lang, feed, count(*) AS documents, sum(n_tokens) AS tokens
FROM documents
WHERE feed IS NOT NULL
GROUP BY lang, feed
QUALIFY row_number() OVER (PARTITION BY lang ORDER BY tokens DESC, feed) <= 3
ORDER BY tokens DESC, lang, feed;
