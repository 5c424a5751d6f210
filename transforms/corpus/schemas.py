"""The columns of a corpus's shards and tokenizer files."""

from collections.abc import Iterable

import pyarrow as pa

from newsmill.transforms.corpus.manifest import Shard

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
        "site_key": pa.uint64(),
        "sentence_keys": pa.list_(pa.uint64()),
    }
)

VOCAB = pa.schema(
    {"id": pa.int32(), "piece": pa.string(), "score": pa.float32(), "kind": pa.string()}
)

SAMPLE = pa.schema(
    {"doc_id": pa.string(), "lang": pa.string(), "n_chars": pa.int64(), "purpose": pa.string()}
)

# A benchmark's items. `place` is where each stands in its `file`.
ITEMS = pa.schema({"file": pa.string(), "place": pa.string(), "text": pa.large_string()})


def id_type(vocab_size: int) -> pa.DataType:
    return pa.uint16() if vocab_size <= 2**16 else pa.uint32()


def shard_schema(vocab_size: int, tokenizer_sha256: str) -> pa.Schema:
    return pa.schema(
        {"doc_id": pa.string(), "n_tokens": pa.int64(), "input_ids": pa.list_(id_type(vocab_size))},
        metadata={"tokenizer_sha256": tokenizer_sha256},
    )


def optional_columns(shards: Iterable[Shard]) -> list[pa.Field]:
    """The columns beyond `DOCUMENTS` that any of these shards has. In the others they are null."""
    types = {name: kind for shard in shards for name, kind in shard.optional_columns.items()}
    return [pa.field(name, kind) for name, kind in types.items()]
