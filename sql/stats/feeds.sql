-- Documents and tokens by feed
SELECT feed, lang, count(*) AS documents, sum(n_tokens) AS tokens
FROM documents
GROUP BY ALL
ORDER BY tokens DESC, feed, lang;
