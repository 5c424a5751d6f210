-- Each signal's mean and quantiles by language; true counts as 1
WITH counted AS (
    {signal_values}
), ranked AS (
    SELECT *, sum(documents) OVER (PARTITION BY signal, lang ORDER BY value)
              / sum(documents) OVER (PARTITION BY signal, lang) AS rank
    FROM counted
)
SELECT signal, lang, sum(documents) AS documents,
       round(sum(value * documents) / sum(documents), 4) AS mean,
       min(value) AS lowest, min(value) FILTER (rank >= 0.1) AS p10,
       min(value) FILTER (rank >= 0.5) AS median, min(value) FILTER (rank >= 0.9) AS p90,
       min(value) FILTER (rank >= 0.99) AS p99, max(value) AS highest
FROM ranked
GROUP BY ALL
ORDER BY signal, lang;
