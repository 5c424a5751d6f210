-- The openings of two documents: from two feeds if there are two, and longer than a headline if any is
SELECT lang, feed, opening
FROM (
    SELECT lang, feed, doc_id, left(text, 2000) AS opening, n_chars < 120 AS is_short,
           row_number() OVER (PARTITION BY feed ORDER BY is_short, doc_id) AS turn
    FROM drawn
    ORDER BY is_short, turn, doc_id
    LIMIT 2
)
ORDER BY doc_id;
