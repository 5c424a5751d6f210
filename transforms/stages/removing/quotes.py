"""The documents that stay, and have sentences of those that a purge takes."""

from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import whole
from newsmill.transforms.corpus.keys.sentences import sentence_keys
from newsmill.transforms.stages.removing.holders import Holder, Holders, are_among


def quoting_documents(holders: Holders, current: Holders, doc_ids: pa.Array) -> Counter[str]:
    """How many such sentences each document of the `current` version has, by `doc_id`."""
    taken = [
        whole(rows["sentence_keys"].filter(are_among(rows["doc_id"], doc_ids))).flatten()
        for holder in holders.documents
        for rows in _sentences(holders, holder)
    ]
    sentences, counts = pc.unique(pa.chunked_array(taken)), Counter[str]()
    for rows in (each for holder in current.documents for each in _sentences(current, holder)):
        rows = rows.filter(~are_among(rows["doc_id"], doc_ids))
        lists = whole(rows["sentence_keys"])
        owners = pc.list_parent_indices(lists).filter(are_among(lists.flatten(), sentences))
        counts.update(rows["doc_id"].take(owners).to_pylist())
    return counts


def _sentences(holders: Holders, holder: Holder) -> Iterator[pa.Table]:
    """The stored keys, or for an older shard those of its text."""
    stored = holders.read_keys(holder, ["sentence_keys"])
    if not stored["sentence_keys"].null_count:
        yield stored
        return
    for rows in holders.read(holder, ["doc_id", "text"]):
        yield rows.append_column("sentence_keys", sentence_keys(whole(rows["text"])))
