-- The documents and tokens that each run added and no removal took, with running totals
WITH held AS (
    SELECT run, count(*) AS n_documents, sum(n_tokens) AS n_tokens FROM documents GROUP BY run
), eras AS (
    SELECT run, kind, finished, kept, n_documents, n_tokens,
           coalesce(list_sum((fit ->> '$.*.tokens')::BIGINT[]), 0) AS encoded,
           count(*) FILTER (kind = 'rebuild') OVER (ORDER BY run) AS build,
           count(*) FILTER (kind IN ('rebuild', 'retrain')) OVER (ORDER BY run) AS encoding,
           build < count(*) FILTER (kind = 'rebuild') OVER () AS is_replaced
    FROM runs LEFT JOIN held USING (run)
), totals AS (
    -- A rebuild replaces all documents, so only their records tell of the runs before it.
    SELECT run, kind, finished,
           sum(if(is_replaced, kept, coalesce(n_documents, 0))) OVER of_build AS total_documents,
           if(is_replaced,
              sum(encoded) OVER (PARTITION BY encoding ORDER BY run),
              sum(coalesce(n_tokens, 0)) OVER of_build) AS total_tokens
    FROM eras
    WINDOW of_build AS (PARTITION BY build ORDER BY run)
)
SELECT run, kind, date_trunc('second', finished) AS finished,
       total_documents - lag(total_documents, 1, 0) OVER (ORDER BY run) AS documents,
       total_tokens - lag(total_tokens, 1, 0) OVER (ORDER BY run) AS tokens,
       total_documents, total_tokens
FROM totals
ORDER BY run;
