-- The pieces that no document uses (reads all ids)
SELECT id, piece, kind
FROM vocab
WHERE id NOT IN (SELECT id FROM (SELECT unnest(input_ids) AS id FROM documents) GROUP BY id)
ORDER BY id;
