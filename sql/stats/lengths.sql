-- Tokens a document by language, as quantiles
SELECT lang, min(n_tokens) AS shortest, quantile_disc(n_tokens, 0.5) AS median,
       quantile_disc(n_tokens, 0.9) AS p90, quantile_disc(n_tokens, 0.99) AS p99,
       max(n_tokens) AS longest
FROM documents
GROUP BY lang
ORDER BY lang;
