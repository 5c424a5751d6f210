"""The columns of the files in a corpus."""

import pyarrow as pa

DOCUMENTS = pa.schema(
    {
        "doc_id": pa.string(),
        "id": pa.string(),
        "link": pa.string(),
        "lang": pa.string(),
        "feed": pa.string(),
        "published": pa.timestamp("us"),
        "split": pa.string(),
        "n_chars": pa.int64(),
        "n_tokens": pa.int64(),
        "title": pa.string(),
        "text": pa.string(),
        "run": pa.int32(),
    }
)

_HASH = pa.binary(16)

# What later runs compare new articles with.
KEYS = pa.schema(
    {
        "n_bytes": pa.int64(),
        "raw_key": _HASH,
        "link_key": _HASH,
        "title_key": _HASH,
        "text_key": _HASH,
        "signature": pa.binary(128),
        "feed_key": pa.uint64(),
        "line_keys": pa.list_(pa.field("element", pa.uint64())),
    }
)

DROPPED = pa.schema(
    {
        "doc_id": pa.string(),
        "id": pa.string(),
        "link": pa.string(),
        "lang": pa.string(),
        "feed": pa.string(),
        "reason": pa.string(),
        "duplicate_of": pa.string(),
        "detail": pa.string(),
        "n_chars": pa.int64(),
        "run": pa.int32(),
    }
)

CLEANING = pa.schema(
    {
        "lang": pa.string(),
        "feed": pa.string(),
        "articles": pa.int64(),
        "with_markup": pa.int64(),
        "raw_chars": pa.int64(),
        "markup_chars": pa.int64(),
        "repeated_chars": pa.int64(),
        "boilerplate_chars": pa.int64(),
        "run": pa.int32(),
    }
)

# `kind` is markup, repetition or boilerplate: the step between `before` and `after`.
CLEANING_SAMPLES = pa.schema(
    {name: pa.string() for name in ("doc_id", "lang", "kind", "before", "after")}
)

BOILERPLATE = pa.schema(
    {
        "feed": pa.string(),
        "line": pa.string(),
        "stories": pa.int64(),
        "feed_stories": pa.int64(),
        "run": pa.int32(),
    }
)

# The manifest's `tables`: any number of Parquet files each, and at least one.
TABLES = {
    "dropped": DROPPED,
    "cleaning": CLEANING,
    "cleaning_samples": CLEANING_SAMPLES,
    "boilerplate": BOILERPLATE,
}

VOCAB = pa.schema(
    {"id": pa.int32(), "piece": pa.string(), "score": pa.float32(), "kind": pa.string()}
)

SAMPLE = pa.schema(
    {"doc_id": pa.string(), "lang": pa.string(), "n_chars": pa.int64(), "purpose": pa.string()}
)


def id_type(vocab_size: int) -> pa.DataType:
    return pa.uint16() if vocab_size <= 2**16 else pa.uint32()


def shard_schema(vocab_size: int, tokenizer_sha256: str) -> pa.Schema:
    return pa.schema(
        {"doc_id": pa.string(), "n_tokens": pa.int64(), "input_ids": pa.list_(id_type(vocab_size))},
        metadata={"tokenizer_sha256": tokenizer_sha256},
    )
