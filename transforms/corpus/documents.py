"""Reading some of a corpus's documents: by a condition, by their ids, or at random."""

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base import storage
from newsmill.transforms.base.batches import conformed, rebatch
from newsmill.transforms.corpus.files import (
    check_footer,
    checked_path,
    open_parquet,
    row_group,
    row_groups,
)
from newsmill.transforms.corpus.manifest import Manifest, Shard
from newsmill.transforms.corpus.schemas import DOCUMENTS, id_type, optional_columns

if TYPE_CHECKING:
    from newsmill.transforms.base.conditions import Condition

_BYTES_AT_A_TIME = 16 << 20
_IDS = "input_ids"
# So that the documents drawn at one place lie in one or two row groups.
_NEIGHBOURHOOD = 1_000


def document_columns(manifest: Manifest) -> pa.Schema:
    """The columns of the view `documents`."""
    ids = pa.field(_IDS, pa.list_(id_type(manifest.tokenizer.vocab_size)))
    return pa.schema([*DOCUMENTS, ids, *optional_columns(manifest.shards)])


def checked_condition(root: str, manifest: Manifest, text: str, name: str) -> "Condition":
    """A condition on this version's documents. `name` is the argument that gave it."""
    # Imported late, so that a loader without a condition needs no DuckDB.
    from newsmill.transforms.base.conditions import Condition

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
                yield row_group(file, group, list(names) if names else None).take(within)
            start = end


def find_documents(
    root: str, shards: Sequence[Shard], doc_ids: Collection[str], names: Sequence[str]
) -> dict[str, dict[str, Any]]:
    """Some columns of each of these documents that the shards have, by `doc_id`."""
    wanted = pa.array(doc_ids, pa.string())
    found: dict[str, dict[str, Any]] = {}
    for shard in shards if doc_ids else ():
        stored = pa.concat_tables(read_columns(root, shard, DOCUMENTS, ["doc_id"]))["doc_id"]
        rows = np.flatnonzero(pc.is_in(stored, wanted))
        for table in read_rows(root, shard, rows, ["doc_id", *names]) if len(rows) else ():
            found |= {row["doc_id"]: row for row in table.to_pylist()}
    return found


def sample_documents(root: str, shards: Sequence[Shard], places: int, each: int) -> pa.Table:
    """Random documents, `each` from so many evenly spread `places`, or all if they are fewer."""
    starts = np.cumsum([0, *(shard.n_documents for shard in shards)])
    drawn, random = np.arange(min(starts[-1], places * each + 1)), np.random.RandomState(0)
    if starts[-1] > places * each:
        stretch = starts[-1] // places
        near = min(stretch, max(each, _NEIGHBOURHOOD))
        firsts = np.arange(places) * starts[-1] // places
        firsts += random.randint(stretch - near + 1, size=places)
        drawn = np.sort(np.concatenate([at + random.permutation(near)[:each] for at in firsts]))
    schema = pa.schema([*DOCUMENTS, *optional_columns(shards)])
    by_shard = zip(shards, starts, np.split(drawn, drawn.searchsorted(starts[1:-1])), strict=False)
    tables = (read_rows(root, shard, rows - start) for shard, start, rows in by_shard if len(rows))
    return pa.concat_tables(conformed(table, schema) for some in tables for table in some)


def _with_ids(root: str, shard: Shard, tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    with storage.open_file(checked_path(root, shard.ids)) as file:
        reader = pa.ipc.open_file(file)
        for index, table in enumerate(tables):
            yield table.append_column(_IDS, reader.get_batch(index)[_IDS])
