"""The keys by which articles are compared, all of which follow from what a corpus stores."""

from collections.abc import Sequence

import pyarrow as pa

from newsmill.transforms import hashing
from newsmill.transforms.batches import pack
from newsmill.transforms.boilerplate import lines
from newsmill.transforms.corpus.schemas import KEYS
from newsmill.transforms.dedupe.links import canonical_link
from newsmill.transforms.dedupe.near.minhash import signatures
from newsmill.transforms.text.fold import fold

_CHARACTERS_A_BATCH = 1 << 18


def story_keys(
    link: str | None, feed: str | None, title: str | None, text: str
) -> tuple[bytes | None, bytes | None, int, list[int]]:
    """`link_key`, `title_key`, `feed_key` and `line_keys`."""
    canonical = canonical_link(link or "")
    feed_key = lines.feed_key(lines.feed_name(feed, canonical))
    return (
        _key(canonical),
        _key(fold(title or "")),
        feed_key,
        lines.line_keys(title, text, feed_key),
    )


def text_keys(texts: Sequence[str]) -> dict[str, pa.ChunkedArray]:
    """The columns `text_key`, which is null for an empty text, and `signature`."""
    keys, signed = [], []
    key_type, signature_type = KEYS.field("text_key").type, KEYS.field("signature").type
    for batch in pack(map(fold, texts), len, _CHARACTERS_A_BATCH):
        keys.append(pa.array(map(_key, batch), key_type))
        data = pa.py_buffer(signatures(batch))
        signed.append(pa.Array.from_buffers(signature_type, len(batch), [None, data]))
    return {
        "text_key": pa.chunked_array(keys, key_type),
        "signature": pa.chunked_array(signed, signature_type),
    }


def _key(text: str) -> bytes | None:
    return hashing.key(text) if text else None
