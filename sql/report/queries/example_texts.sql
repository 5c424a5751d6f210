-- The openings of some documents. Naming their languages spares all other files.
SELECT lang, feed, left(text, 2000)
FROM documents
WHERE split = $split AND lang IN $languages AND doc_id IN $doc_ids
ORDER BY doc_id;
