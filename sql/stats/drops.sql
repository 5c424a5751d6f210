-- Dropped rows by reason, language and feed
SELECT reason, lang, feed, count(*) AS dropped
FROM dropped
GROUP BY ALL
ORDER BY reason, lang, dropped DESC, feed;
