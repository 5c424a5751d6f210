"""Finding the held-out texts that a corpus has in `train`, however it has cleaned them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.hashes import leading_words
from newsmill.transforms.base.columns.texts import TEXT, whole
from newsmill.transforms.corpus.files import all_rows, checked_path, open_parquet
from newsmill.transforms.corpus.keys.columns import link_keys, text_keys
from newsmill.transforms.corpus.keys.sentences import sentence_sizes
from newsmill.transforms.corpus.named import NamedCorpus
from newsmill.transforms.tools.loader.choice import Array

_KEYS = ["link_key", "text_key", "sentence_keys"]


def trained_on(corpus: NamedCorpus, texts: Sequence[str], links: Sequence[str | None]) -> Array:
    """For each text, whether `train` has its link, the text, or most of its sentences' bytes."""
    if not texts:
        return np.zeros(0, bool)
    keys = text_keys(pa.array(texts, TEXT)) | {"link_key": link_keys(pa.array(links, TEXT))}
    wanted = {name: _numbers(keys[name]) for name in _KEYS}
    found = _in_train(corpus, wanted)
    owners = pc.list_parent_indices(keys["sentence_keys"]).to_numpy()
    sizes = sentence_sizes(wanted["sentence_keys"]) * np.where(found["sentence_keys"], 1, -1)
    leaks: Array = np.bincount(owners, sizes, len(texts)) > 0
    for name in ("link_key", "text_key"):
        leaks[np.flatnonzero(keys[name].is_valid())[found[name]]] = True
    return leaks


def _in_train(corpus: NamedCorpus, wanted: dict[str, Array]) -> dict[str, Array]:
    """For each column of keys, which of those wanted it has in a shard of `train`."""
    sets = {name: pa.array(keys) for name, keys in wanted.items()}
    found = {name: np.zeros(len(keys), bool) for name, keys in wanted.items()}
    for shard in corpus.manifest.shards:
        if shard.split == "train" and shard.n_documents:
            with open_parquet(checked_path(corpus.root, shard.keys)) as file:
                # The keys of an older corpus lack the sentences.
                names = [name for name in _KEYS if name in file.schema_arrow.names]
                stored = all_rows(file, names)
            for name in names:
                keys = pa.array(_numbers(whole(stored[name])))
                found[name] |= np.isin(wanted[name], keys.filter(pc.is_in(keys, sets[name])))
    return found


def _numbers(keys: pa.Array) -> Array:
    """64 bits of each key that is not null. Those of lists follow one another."""
    if pa.types.is_list(keys.type):
        return np.asarray(keys.flatten())
    return leading_words(keys.drop_null())
