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
        "text": pa.string(),
        "run": pa.int32(),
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
        "run": pa.int32(),
    }
)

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
