-- The rows that each filter and each removal dropped, by language and feed
SELECT reason, detail AS name, lang, feed, count(*) AS dropped, sum(n_chars) AS chars
FROM dropped
WHERE reason IN ('filtered', 'removed')
GROUP BY ALL
ORDER BY reason, name, dropped DESC, lang, feed;
