"""The keys by which articles are compared, all of which follow from what a corpus stores."""

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns import hashes
from newsmill.transforms.base.columns.texts import TEXT, are_filled, by_value, slices_of
from newsmill.transforms.corpus.keys.minhash import signatures
from newsmill.transforms.corpus.keys.origins import host_name, name_key, site_name
from newsmill.transforms.corpus.keys.sentences import sentence_keys
from newsmill.transforms.corpus.schemas import KEYS
from newsmill.transforms.text.fold_columns import fold_all
from newsmill.transforms.text.links import canonical_link


def story_keys(links: pa.Array, feeds: pa.Array, titles: pa.Array) -> dict[str, pa.Array]:
    """The columns `link_key`, `title_key`, `feed_key` and `site_key`. Labels may be null."""
    canonical = list(map(canonical_link, links.fill_null("").to_pylist()))
    hosts = pa.array(map(host_name, canonical), TEXT)
    feed_keys = by_value(name_key, pc.coalesce(feeds.cast(TEXT), hosts), pa.uint64())
    site_keys = by_value(lambda host: name_key(site_name(host)), hosts, pa.uint64())
    return {
        "link_key": hashes.keys(pa.array(canonical, TEXT)),
        "title_key": title_keys(titles),
        "feed_key": feed_keys,
        # Articles without a link are on no common site.
        "site_key": pc.if_else(are_filled(hosts), site_keys, feed_keys),
    }


def link_keys(links: pa.Array) -> pa.Array:
    return hashes.keys(pa.array(map(canonical_link, links.fill_null("").to_pylist()), TEXT))


def title_keys(titles: pa.Array) -> pa.Array:
    return hashes.keys(fold_all(titles))


def text_keys(texts: pa.Array) -> dict[str, pa.Array]:
    """The columns `text_key`, which is null for an empty text, `signature` and `sentence_keys`."""
    keys, signed = [], []
    for folded in map(fold_all, slices_of(texts)):
        keys.append(hashes.keys(folded))
        buffers = [None, pa.py_buffer(signatures(folded))]
        signed.append(pa.Array.from_buffers(KEYS.field("signature").type, len(folded), buffers))
    return {
        "text_key": pa.concat_arrays(keys),
        "signature": pa.concat_arrays(signed),
        "sentence_keys": sentence_keys(texts),
    }
