-- The 25 commonest pieces of each language (reads all ids)
WITH counted AS (
    SELECT lang, id, count(*) AS uses
    FROM (SELECT lang, unnest(input_ids) AS id FROM documents)
    GROUP BY ALL
)
SELECT lang, id, piece, uses, round(100 * uses / sum(uses) OVER (PARTITION BY lang), 3) AS percent
FROM counted JOIN vocab USING (id)
QUALIFY row_number() OVER (PARTITION BY lang ORDER BY uses DESC, id) <= 25
ORDER BY lang, uses DESC, id;
