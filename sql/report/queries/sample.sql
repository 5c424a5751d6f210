-- The size of the tokenizer's sample
SELECT purpose, lang, count(*) AS articles, sum(n_chars) AS chars
FROM sampled
GROUP BY ALL
ORDER BY ALL;
