-- Documents, characters and tokens by language and split
SELECT lang, split, count(*) AS documents, sum(n_chars) AS chars, sum(n_tokens) AS tokens,
       round(chars / nullif(tokens, 0), 3) AS chars_per_token
FROM documents
GROUP BY lang, split
ORDER BY lang, list_position(['train', 'val', 'test'], split);
