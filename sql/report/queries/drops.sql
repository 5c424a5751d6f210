-- Dropped rows by reason and language, from a run on
SELECT reason, lang, count(*) AS dropped
FROM dropped
WHERE run >= $first_run
GROUP BY ALL;
