-- Two documents of each language, from two feeds if there are two, and longer than a headline if any is
SELECT doc_id
FROM (
    SELECT lang, doc_id, n_chars < 120 AS is_short,
           row_number() OVER (PARTITION BY lang, feed ORDER BY is_short, doc_id) AS turn
    FROM documents
    WHERE split = $split AND lang IN $languages
)
QUALIFY row_number() OVER (PARTITION BY lang ORDER BY is_short, turn, doc_id) <= 2;
