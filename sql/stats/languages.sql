-- Each language's share of the tokens
SELECT lang, count(*) AS documents, sum(n_tokens) AS tokens,
       round(100 * sum(n_tokens) / sum(sum(n_tokens)) OVER (), 2) AS percent
FROM documents
GROUP BY lang
ORDER BY tokens DESC, lang;
