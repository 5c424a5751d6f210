-- Documents and tokens by month of publication and language
SELECT strftime(month, '%Y-%m') AS month, lang, documents, tokens
FROM (
    SELECT date_trunc('month', published) AS month, lang, count(*) AS documents,
           sum(n_tokens) AS tokens
    FROM documents
    GROUP BY ALL
)
ORDER BY month, lang;
