-- When each run took place, and its rows in and out
SELECT run, date_trunc('second', started) AS started,
       round(epoch(finished - started), 1) AS seconds, rows_in, kept, dropped
FROM runs
ORDER BY run;
