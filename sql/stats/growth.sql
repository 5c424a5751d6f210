-- Documents and tokens by the run that added them, with running totals
WITH added AS (
    SELECT run, count(*) AS n_documents, sum(n_tokens) AS n_tokens FROM documents GROUP BY run
)
SELECT run, kind, date_trunc('second', finished) AS finished,
       coalesce(n_documents, 0) AS documents, coalesce(n_tokens, 0) AS tokens,
       sum(documents) OVER (ORDER BY run) AS total_documents,
       sum(tokens) OVER (ORDER BY run) AS total_tokens
FROM runs LEFT JOIN added USING (run)
ORDER BY run;
