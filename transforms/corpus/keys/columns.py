"""The keys by which articles are compared, all of which follow from what a corpus stores."""

import pyarrow as pa

from newsmill.transforms.base.columns import hashes
from newsmill.transforms.base.columns.texts import (
    TEXT,
    by_value,
    chosen,
    flags,
    replaced,
    slices_of,
)
from newsmill.transforms.corpus.keys import lines
from newsmill.transforms.corpus.keys.minhash import signatures
from newsmill.transforms.corpus.schemas import KEYS
from newsmill.transforms.text.fold_columns import fold_all
from newsmill.transforms.text.links import canonical_link


def story_keys(
    links: pa.Array, feeds: pa.Array, titles: pa.Array, texts: pa.Array
) -> dict[str, pa.Array]:
    """The columns `link_key`, `title_key`, `feed_key` and `line_keys`. Labels may be null."""
    canonical = pa.array(map(canonical_link, links.fill_null("").to_pylist()), TEXT)
    unnamed = flags(feeds.is_null())
    hosts = (lines.feed_name(None, link) for link in chosen(canonical, unnamed))
    feed_keys = by_value(lines.feed_key, replaced(feeds, unnamed, hosts), pa.uint64())
    return {
        "link_key": hashes.keys(canonical),
        "title_key": hashes.keys(fold_all(titles)),
        "feed_key": feed_keys,
        "line_keys": lines.line_keys(titles, texts, feed_keys),
    }


def text_keys(texts: pa.Array) -> dict[str, pa.Array]:
    """The columns `text_key`, which is null for an empty text, and `signature`."""
    keys, signed = [], []
    for folded in map(fold_all, slices_of(texts)):
        keys.append(hashes.keys(folded))
        buffers = [None, pa.py_buffer(signatures(folded))]
        signed.append(pa.Array.from_buffers(KEYS.field("signature").type, len(folded), buffers))
    return {"text_key": pa.concat_arrays(keys), "signature": pa.concat_arrays(signed)}
