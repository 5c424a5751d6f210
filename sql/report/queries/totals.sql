-- Characters and tokens by language, as of a run
SELECT lang, sum(chars), sum(tokens) AS total
FROM selection_sums
WHERE run <= $last_run
GROUP BY lang
ORDER BY total DESC, lang;
