-- A random sample of each language and step, and two of furniture.
SELECT lang, kind, doc_id, before, after
FROM samples
QUALIFY row_number() OVER (
    PARTITION BY lang, kind
    -- A few characters are mostly spaces, and long markup is hard to read.
    ORDER BY length(before) - length(after) < 12, kind = 'markup' AND length(before) > 1500, doc_id
) <= if(kind = 'boilerplate', 2, 1)
ORDER BY lang, kind, doc_id;
