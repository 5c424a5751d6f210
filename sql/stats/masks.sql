-- The personal data that is masked in the documents, by kind, language and feed
SELECT kind, lang, feed, sum(masks) AS masks, count(*) AS documents
FROM masks
GROUP BY ALL
ORDER BY kind, lang, sum(masks) DESC, feed;
