-- The documents that have a longer version among the drops, and the characters that those add.
SELECT count(*) AS documents, coalesce(sum(longest - n_chars), 0) AS chars
FROM documents JOIN (
    SELECT duplicate_of AS doc_id, max(n_chars) AS longest
    FROM dropped WHERE reason = 'later_version' GROUP BY duplicate_of
) USING (doc_id)
WHERE longest > n_chars
