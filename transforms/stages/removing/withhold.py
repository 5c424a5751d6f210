"""The files of a removal: what undoing it needs, and what later runs find copies by."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import conformed
from newsmill.transforms.base.columns.texts import columns_of, whole
from newsmill.transforms.corpus.keys.columns import link_keys
from newsmill.transforms.corpus.manifest import File, Removal, Shard
from newsmill.transforms.corpus.schemas import DOCUMENTS, KEYS, optional_columns
from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.stages.publishing.shards import shard_rows
from newsmill.transforms.stages.removing.holders import Holder, Holders, are_among
from newsmill.transforms.stages.removing.rewrite import LABELS
from newsmill.transforms.stages.removing.targets import Targets

REMOVED_FOLDER = "removed"

_ROWS = DROPPED.schema.append(KEYS.field("link_key"))
_OPENING_SENTENCES = 3
_ERASED = {"text": "", "n_chars": 0, "n_bytes": 0, "n_tokens": 0}


def with_its_files(holders: Holders, removal: Removal, targets: Targets) -> Removal:
    """The removal with its `rows`, and a `withheld` file for each holder that it takes from."""
    folder, stem = holders.folder, f"{REMOVED_FOLDER}/{removal.number:05}"
    left, withheld = targets.doc_ids, list[File]()
    rows = [drops.filter(are_among(drops["doc_id"], left)) for drops in holders.read_drops()]
    for holder in holders.documents:
        labels = pa.concat_tables(holders.read(holder, LABELS))
        if len(taken := labels.filter(are_among(labels["doc_id"], left))):
            optional = optional_columns([holder]) if isinstance(holder, Shard) else []
            schema = pa.schema([*DOCUMENTS, *KEYS, *(() if removal.purged else optional)])
            tables = _taken_rows(holders, holder, optional, left)
            if removal.purged:
                tables = map(_without_text, tables)
            path = f"{stem}-documents-{len(withheld):05}.parquet"
            withheld.append(folder.write_parquet(path, schema, tables))
            rows.append(conformed(taken, DROPPED.schema))
            # Older versions have most of them again.
            left = left.filter(~are_among(left, whole(taken["doc_id"])))
    listed = pa.concat_tables([DROPPED.schema.empty_table(), *rows])
    listed = listed.drop_columns("evidence") if removal.purged else listed
    links = link_keys(whole(listed["link"]))
    listed = listed.append_column(
        "link_key", pc.if_else(are_among(links, targets.links), links, None)
    )
    file = folder.write_parquet(f"{stem}-rows.parquet", _ROWS, [listed])
    return removal.model_copy(update={"rows": file, "withheld": withheld})


def _taken_rows(
    holders: Holders, holder: Holder, optional: list[pa.Field], doc_ids: pa.Array
) -> Iterator[pa.Table]:
    folder = holders.folder
    tables = (
        shard_rows(folder, holder, optional)
        if isinstance(holder, Shard)
        else folder.read_parquet(holder)
    )
    return filter(len, (rows.filter(are_among(rows["doc_id"], doc_ids)) for rows in tables))


def _without_text(rows: pa.Table) -> pa.Table:
    """Labels and hashes. The link's goes, since versions of a story are told apart by text."""
    columns = columns_of(rows.drop_columns(["title", "link_key"]))
    columns["sentence_keys"] = pc.list_slice(columns["sentence_keys"], 0, _OPENING_SENTENCES)
    erased = {name: pa.repeat(value, len(rows)) for name, value in _ERASED.items()}
    return pa.table(columns | erased)
