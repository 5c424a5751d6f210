-- Three random drops of each reason, and of each filter and benchmark
SELECT unnest(examples)
FROM (
    SELECT reason, name, min_by(example, (example.doc_id, example.detail), 3) AS examples
    FROM drop_examples GROUP BY reason, name
)
ORDER BY reason, name, 1;
