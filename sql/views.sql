CREATE OR REPLACE VIEW documents AS
SELECT doc_id, id, link, lang, feed, published, split, n_chars, n_tokens, {text},
       {input_ids}run, title{optional_columns}
FROM {documents};

CREATE OR REPLACE VIEW dropped AS
SELECT doc_id, id, link, lang, feed, reason, duplicate_of, detail, run, n_chars, evidence
FROM {dropped};

CREATE OR REPLACE VIEW cleaning AS
FROM {cleaning};

CREATE OR REPLACE VIEW boilerplate AS
FROM {boilerplate};

CREATE OR REPLACE VIEW stripped AS
FROM {stripped};

CREATE OR REPLACE VIEW edits AS
FROM {edits};

CREATE OR REPLACE VIEW masks AS
SELECT doc_id, lang, feed, split, kind, masks
FROM (SELECT DISTINCT doc_id, kind, masks FROM {masks}) JOIN documents USING (doc_id);

CREATE OR REPLACE VIEW vocab AS
SELECT id, piece, score, kind
FROM {vocab};

CREATE OR REPLACE VIEW shards AS
SELECT unnest(shard)
FROM unnest({shards}::STRUCT(path TEXT, split TEXT, lang TEXT, documents BIGINT, tokens BIGINT)[])
     AS listed(shard);

CREATE OR REPLACE VIEW removals AS
SELECT (record ->> 'number')::INTEGER AS removal,
       (record ->> 'time')::TIMESTAMP AS time,
       record ->> 'reason' AS reason,
       record ->> 'where' AS condition,
       (record ->> 'stands')::BOOLEAN AS stands,
       (record ->> 'purged')::BOOLEAN AS purged,
       (record ->> 'n_documents')::BIGINT AS documents,
       (record ->> 'n_tokens')::BIGINT AS tokens
FROM unnest({removals}::JSON[]) AS listed(record);

CREATE OR REPLACE VIEW runs AS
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
       (record -> 'warnings')::VARCHAR[] AS warnings,
       (record ->> 'fit')::JSON AS fit
FROM unnest({runs}::JSON[]) AS listed(record);
