-- The ids lie in Arrow shards, row for row beside the Parquet files. A function fetches them,
-- not a join, so that a query that does not name input_ids never opens a shard.
CREATE VIEW documents AS
SELECT doc_id, id, link, lang, feed, published, split, n_chars, n_tokens, text,
       _shard_ids(filename, file_row_number::BIGINT, doc_id) AS input_ids, run, title
FROM read_parquet({documents}, hive_partitioning = false);

CREATE VIEW dropped AS
SELECT doc_id, id, link, lang, feed, reason, duplicate_of, detail, run, n_chars
FROM read_parquet({dropped}, hive_partitioning = false);

CREATE VIEW cleaning AS
FROM read_parquet({cleaning}, hive_partitioning = false);

CREATE VIEW boilerplate AS
FROM read_parquet({boilerplate}, hive_partitioning = false);

CREATE VIEW vocab AS
SELECT id, piece, score, kind
FROM read_parquet({vocab}, hive_partitioning = false);

CREATE VIEW runs AS
SELECT (record ->> 'run')::INTEGER AS run,
       record ->> 'kind' AS kind,
       (record ->> 'started')::TIMESTAMP AS started,
       (record ->> 'finished')::TIMESTAMP AS finished,
       (record ->> 'rows_in')::BIGINT AS rows_in,
       (record ->> 'kept')::BIGINT AS kept,
       (record ->> 'already_seen')::BIGINT AS already_seen,
       (record ->> 'held_back')::BIGINT AS held_back,
       rows_in - kept - already_seen - held_back AS dropped,
       (record -> 'seconds')::MAP(VARCHAR, DOUBLE) AS seconds,
       record -> 'settings' AS settings,
       (record -> 'sources')::VARCHAR[] AS sources,
       (record -> 'warnings')::VARCHAR[] AS warnings
FROM (SELECT unnest({runs}::JSON::JSON[]) AS record);
