-- When each run took place, and its rows in and out
SELECT run, kind, date_trunc('second', started) AS started,
       round(epoch(finished - started), 1) AS seconds, rows_in, kept, dropped, already_seen,
       held_back
FROM runs
ORDER BY run;
