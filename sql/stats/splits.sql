-- Each split's share of the tokens
SELECT split, count(*) AS documents, sum(n_tokens) AS tokens,
       round(100 * sum(n_tokens) / sum(sum(n_tokens)) OVER (), 2) AS percent
FROM documents
GROUP BY split
ORDER BY list_position(['train', 'val', 'test'], split);
