-- Characters and tokens by language, as of a run
SELECT lang, sum(n_chars) AS chars, sum(n_tokens) AS tokens
FROM documents
WHERE run <= $last_run
GROUP BY lang
ORDER BY tokens DESC, lang;
