-- Characters that cleaning removed
SELECT lang, sum(markup_chars), sum(repeated_chars), sum(boilerplate_chars)
FROM cleaning_sums
GROUP BY lang;
