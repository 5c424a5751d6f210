-- A random sample of each language and step, and two of furniture.
SELECT lang, kind, doc_id, before, after
FROM samples ANTI JOIN (FROM dropped WHERE reason = 'removed') USING (doc_id)
WHERE lang IN $languages::VARCHAR[]
QUALIFY row_number() OVER (
    PARTITION BY lang, kind
    -- A few characters are mostly spaces, and long markup is hard to read.
    ORDER BY length(before) - length(after) < 12, kind = 'markup' AND length(before) > 1500, doc_id
) <= if(kind = 'boilerplate', 2, 1)
ORDER BY kind = 'markup', kind, list_position($languages::VARCHAR[], lang), doc_id;
