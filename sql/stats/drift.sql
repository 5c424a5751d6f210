-- How well the tokenizer fits each run's new text, against the first run that used it
WITH eras AS (
    -- Told by the stage, since a run that also rebuilds is not of the kind `retrain`.
    SELECT run, fit, count(seconds['compare']) OVER (ORDER BY run) AS tokenizer FROM runs
), fits AS (
    SELECT run, tokenizer, entry.key AS lang, unnest(entry.value)
    FROM eras, unnest(map_entries(fit::MAP(
        VARCHAR, STRUCT(documents BIGINT, chars BIGINT, tokens BIGINT, byte_tokens BIGINT)
    ))) AS entries(entry)
)
SELECT run, lang, documents, round(chars / tokens, 3) AS chars_per_token,
       round(100 * (chars / tokens / first_value(chars / tokens) OVER since - 1), 2)
           AS change_percent,
       round(100 * byte_tokens / tokens, 3) AS byte_percent
FROM fits
WHERE tokens > 0
WINDOW since AS (PARTITION BY tokenizer, lang ORDER BY run)
ORDER BY run, lang;
