-- The openings of some documents. Only the row groups that hold them have their text read.
SELECT lang, feed, left(text, 2000)
FROM documents
WHERE split = $split AND doc_id IN $doc_ids
ORDER BY doc_id;
