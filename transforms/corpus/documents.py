"""Reading some of a corpus's documents: those that meet a condition, or have given ids."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base import storage
from newsmill.transforms.base.batches import conformed, rebatch
from newsmill.transforms.base.conditions import Condition
from newsmill.transforms.corpus.files import (
    check_footer,
    checked_path,
    open_parquet,
    row_group,
    row_groups,
)
from newsmill.transforms.corpus.manifest import Manifest, Shard
from newsmill.transforms.corpus.schemas import DOCUMENTS, id_type, optional_columns

_BYTES_AT_A_TIME = 16 << 20
_IDS = "input_ids"


def document_columns(manifest: Manifest) -> pa.Schema:
    """The columns of the view `documents`."""
    ids = pa.field(_IDS, pa.list_(id_type(manifest.tokenizer.vocab_size)))
    return pa.schema([*DOCUMENTS, ids, *optional_columns(manifest.shards)])


def checked_condition(root: str, manifest: Manifest, text: str, name: str) -> Condition:
    """A condition on this version's documents. `name` is the argument that gave it."""
    advice = "" if manifest.has_signals else how_to_get_signals(root)
    return Condition.checked(text, document_columns(manifest), name, advice)


def how_to_get_signals(root: str) -> str:
    return f"The corpus is older than the signals: newsmill run --out {root} --remeasure adds them."


def read_columns(
    root: str, shard: Shard, every: pa.Schema, names: Collection[str]
) -> Iterator[pa.Table]:
    """Some of the columns `every` for all of a shard's documents. One that it lacks is null."""
    check_footer(root, shard)
    wanted = pa.schema([column for column in every if column.name in names])
    stored = [name for name in wanted.names if name in (*DOCUMENTS.names, *shard.optional_columns)]
    tables = row_groups(f"{root}/{shard.documents.path}", stored or ["n_tokens"])
    if _IDS in names:
        tables = _with_ids(root, shard, tables)
    return (conformed(table, wanted) for table in rebatch(tables, _BYTES_AT_A_TIME))


def read_rows(
    root: str, shard: Shard, rows: npt.NDArray[np.int64], names: Sequence[str] | None = None
) -> Iterator[pa.Table]:
    """The documents at these sorted rows of a shard. Only the row groups with some are read."""
    check_footer(root, shard)
    with open_parquet(f"{root}/{shard.documents.path}") as file:
        start = 0
        for group in range(file.num_row_groups):
            end = start + file.metadata.row_group(group).num_rows
            if len(within := rows[slice(*rows.searchsorted([start, end]))] - start):
                yield row_group(file, group, names and list(names)).take(within)
            start = end


def find_documents(
    root: str, shards: Sequence[Shard], doc_ids: Collection[str], names: Sequence[str]
) -> dict[str, dict[str, object]]:
    """Some columns of each of these documents that the shards have, by `doc_id`."""
    wanted, found = pa.array(doc_ids, pa.string()), {}
    for shard in shards if doc_ids else ():
        stored = pa.concat_tables(read_columns(root, shard, DOCUMENTS, ["doc_id"]))["doc_id"]
        rows = np.flatnonzero(pc.is_in(stored, wanted))
        for table in read_rows(root, shard, rows, ["doc_id", *names]) if len(rows) else ():
            found |= {row["doc_id"]: row for row in table.to_pylist()}
    return found


def _with_ids(root: str, shard: Shard, tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    with storage.open_file(checked_path(root, shard.ids)) as file:
        reader = pa.ipc.open_file(file)
        for index, table in enumerate(tables):
            yield table.append_column(_IDS, reader.get_batch(index)[_IDS])
