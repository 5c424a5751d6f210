-- Three random drops of each reason, and of each filter and benchmark
SELECT unnest(examples)
FROM (
    SELECT reason, if(reason IN ('filtered', 'benchmark'), detail, NULL) AS name,
           min_by(dropped, (doc_id, detail), 3) AS examples
    FROM dropped WHERE reason <> 'removed' GROUP BY reason, name
)
ORDER BY reason, name, 1;
