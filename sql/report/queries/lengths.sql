-- How many documents have each length: far fewer rows than documents, and all quantiles are exact
SELECT lang, list(n_tokens ORDER BY n_tokens), list(documents ORDER BY n_tokens)
FROM (SELECT lang, n_tokens, sum(documents)::BIGINT AS documents FROM length_counts GROUP BY ALL)
GROUP BY lang;
