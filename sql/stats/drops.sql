-- Dropped rows by reason and language
SELECT reason, lang, count(*) AS dropped
FROM dropped
GROUP BY ALL
ORDER BY reason, lang;
