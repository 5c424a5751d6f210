-- The rows that each item of a benchmark dropped
SELECT detail AS benchmark, count(*) AS dropped, min(link) AS example,
       regexp_replace(evidence, '^[^%]*% of [^,]*, ', '') AS item
FROM dropped
WHERE reason = 'benchmark'
GROUP BY benchmark, item
ORDER BY benchmark, dropped DESC, item;
