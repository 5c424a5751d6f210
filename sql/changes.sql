-- How the documents `new` differ from `old`. Their titles and texts are hashes.
CREATE TABLE paired AS
WITH lone_old AS (FROM old ANTI JOIN new USING (doc_id)),
     lone_new AS (FROM new ANTI JOIN old USING (doc_id))
SELECT doc_id AS former_doc_id, doc_id FROM old SEMI JOIN new USING (doc_id)
UNION ALL
-- An edited article has another doc_id.
SELECT any_value(a.doc_id), any_value(b.doc_id)
FROM (FROM lone_old QUALIFY count(*) OVER (PARTITION BY link) = 1) AS a
JOIN (FROM lone_new QUALIFY count(*) OVER (PARTITION BY link) = 1) AS b USING (link)
WHERE a.id = b.id OR a.title = b.title
GROUP BY link;

CREATE VIEW labelled_drops AS
SELECT doc_id, link, id,
       if(reason IN ('filtered', 'removed'), format('{} ({})', reason, detail), reason) AS label
FROM dropped;

CREATE TABLE changes AS
SELECT 'added' AS change, doc_id, id, link, lang, feed, split,
       0 AS tokens_before, n_tokens AS tokens_after,
       if(doc_id IN (FROM old_drops), 'was a drop', 'new') AS why, NULL::VARCHAR AS former_doc_id
FROM new ANTI JOIN paired USING (doc_id)
UNION ALL
SELECT 'gone', doc_id, id, link, lang, feed, split, n_tokens, 0,
       coalesce(label, 'not among its rows'), doc_id
FROM old ANTI JOIN paired ON former_doc_id = old.doc_id
LEFT JOIN (SELECT doc_id, min(label) AS label FROM labelled_drops GROUP BY doc_id) USING (doc_id)
UNION ALL
SELECT 'changed', new.doc_id, new.id, new.link, new.lang, new.feed, new.split,
       old.n_tokens, new.n_tokens,
       concat_ws(', ',
           if(old.text <> new.text, 'text', NULL),
           if(old.split <> new.split, 'split', NULL),
           if(old.lang <> new.lang, 'language', NULL),
           if(old.doc_id <> new.doc_id, 'source row', NULL),
           if(old.text = new.text AND old.n_tokens <> new.n_tokens, 'number of tokens', NULL)
       ) AS why,
       old.doc_id
FROM paired JOIN old ON old.doc_id = former_doc_id JOIN new ON new.doc_id = paired.doc_id
WHERE why <> '';

-- The rows that the old corpus did not know, and the new one has dropped.
CREATE TABLE new_drops AS
FROM labelled_drops ANTI JOIN old_drops USING (doc_id) ANTI JOIN old USING (doc_id)
ANTI JOIN new USING (doc_id);
