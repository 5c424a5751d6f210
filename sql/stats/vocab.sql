-- The tokenizer's pieces by kind
SELECT kind, count(*) AS pieces, round(100 * count(*) / sum(count(*)) OVER (), 2) AS percent
FROM vocab
GROUP BY kind
ORDER BY pieces DESC, kind;
