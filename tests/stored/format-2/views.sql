-- The views of version 2 of this corpus, for any DuckDB client. Each run writes this anew.
-- In this folder, run: duckdb -init views.sql

CREATE OR REPLACE VIEW documents AS
SELECT doc_id, id, link, lang, feed, published, split, n_chars, n_tokens, text,
       run, title
FROM read_parquet([
    'documents/train/en/00001-00000.parquet',
    'documents/train/en/00002-00000.parquet',
    'documents/train/ja/00001-00001.parquet',
    'documents/val/en/00001-00002.parquet'
], hive_partitioning = false);

CREATE OR REPLACE VIEW dropped AS
SELECT doc_id, id, link, lang, feed, reason, duplicate_of, detail, run, n_chars
FROM read_parquet([
    'dropped/00001.parquet'
], hive_partitioning = false);

CREATE OR REPLACE VIEW cleaning AS
FROM read_parquet([
    'cleaning/00001.parquet',
    'cleaning/00002.parquet'
], hive_partitioning = false);

CREATE OR REPLACE VIEW boilerplate AS
FROM read_parquet([
    'boilerplate/00001.parquet'
], hive_partitioning = false);

CREATE OR REPLACE VIEW edits AS
FROM read_parquet([
    'edits/00001.parquet'
], hive_partitioning = false);

CREATE OR REPLACE VIEW vocab AS
SELECT id, piece, score, kind
FROM read_parquet([
    'tokenizer/candidates/bpe-500-9e2cf599ff81.vocab.parquet'
], hive_partitioning = false);

CREATE OR REPLACE VIEW shards AS
SELECT unnest(shard)
FROM unnest([
    ('shards/train/en/00001-00000.arrow', 'train', 'en', 2, 62),
    ('shards/train/en/00002-00000.arrow', 'train', 'en', 1, 49),
    ('shards/train/ja/00001-00001.arrow', 'train', 'ja', 2, 17),
    ('shards/val/en/00001-00002.arrow', 'val', 'en', 1, 53)
]::STRUCT(path TEXT, split TEXT, lang TEXT, documents BIGINT, tokens BIGINT)[])
     AS listed(shard);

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
FROM unnest([
    '{"run":1,"kind":"first","started":"2026-12-26T21:30:17.385966Z","finished":"2026-12-26T21:30:21.943672Z","newsmill_version":"0.2.0","sources":["/srv/news/first.jsonl"],"watermarks":{},"settings":{"source":{"paths":[],"table":"","query":"","columns":{},"encoding":"","delimiter":"","date_order":"","languages":[],"max_article_bytes":10000000,"max_malformed_share":0.01,"watermark":"","watermark_overlap":86400,"timeout_seconds":600},"intake":{"min_age_hours":0},"boilerplate":{"remove":true,"min_count":10,"min_share":0.05},"dedupe":{"link_alone":false,"near":true,"near_threshold":0.8,"leaks":true,"leak_threshold":0.7},"split":{"val":0.01,"test":0.01},"sample":{"budgets":{"en":120000000,"de":85000000,"fr":70000000,"ja":65000000},"other_budget":30000000},"tokenizer":{"recipe":"bpe","vocab_sizes":[500],"normalization":"nmt_nfkc","keep_line_breaks":true,"special_tokens":[],"character_coverage":0.9995,"min_saving":0.05,"eval_articles":3000},"report":{"model_width":384}},"rows_in":8,"already_seen":0,"held_back":0,"kept":5,"dropped":{"duplicate_link":1,"empty":1,"malformed":1},"fit":{"en":{"documents":3,"chars":338,"tokens":115,"byte_tokens":2},"ja":{"documents":2,"chars":52,"tokens":17,"byte_tokens":0}},"seconds":{"extract":1.01,"dedupe":0.55,"sample":0.17,"train":1.9,"compare":0.43,"tokenize":0.47},"warnings":["Malformed rows: 1. The first: /srv/news/first.jsonl, line 8: split is ''other'', not train, val or test","Measured on train, for want of val articles: ja."],"left_off":[]}',
    '{"run":2,"kind":"add","started":"2026-12-26T21:30:26.796355Z","finished":"2026-12-26T21:30:28.859618Z","newsmill_version":"0.2.0","sources":["/srv/news/articles.jsonl"],"watermarks":{},"settings":{"source":{"paths":[],"table":"","query":"","columns":{},"encoding":"","delimiter":"","date_order":"","languages":[],"max_article_bytes":10000000,"max_malformed_share":0.01,"watermark":"","watermark_overlap":86400,"timeout_seconds":600},"intake":{"min_age_hours":0.0},"boilerplate":{"remove":true,"min_count":10,"min_share":0.05},"dedupe":{"link_alone":false,"near":true,"near_threshold":0.8,"leaks":true,"leak_threshold":0.7},"split":{"val":0.01,"test":0.01},"sample":{"budgets":{"en":120000000,"de":85000000,"fr":70000000,"ja":65000000},"other_budget":30000000},"tokenizer":{"recipe":"bpe","vocab_sizes":[500],"normalization":"nmt_nfkc","keep_line_breaks":true,"special_tokens":[],"character_coverage":0.9995,"min_saving":0.05,"eval_articles":3000},"report":{"model_width":384}},"rows_in":9,"already_seen":8,"held_back":0,"kept":1,"dropped":{},"fit":{"en":{"documents":1,"chars":79,"tokens":49,"byte_tokens":0}},"seconds":{"extract":1.19,"dedupe":0.6,"tokenize":0.25},"warnings":[],"left_off":[]}'
]::JSON[]) AS listed(record);
