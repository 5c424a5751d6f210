"""Merging the small files that nightly runs leave.

Files merge with others of about their size, so a row is rewritten only a few times in its life.
"""

import math
from collections import defaultdict
from collections.abc import Iterable

import pyarrow as pa

from newsmill.transforms.base.batches import conformed, pack, rebatch
from newsmill.transforms.corpus.files import open_parquet
from newsmill.transforms.corpus.manifest import File, RunRecord, Shard
from newsmill.transforms.corpus.schemas import optional_columns
from newsmill.transforms.stages.publishing.shards import ShardWriter, shard_rows
from newsmill.transforms.work.staging import CorpusFolder

FILES_A_MERGE = 8

_SMALLEST_BYTES = 1 << 20
_LARGE_BYTES = 64 << 20
_MERGED_BYTES = 256 << 20


def shards_to_merge(shards: Iterable[Shard], runs: list[RunRecord]) -> list[list[Shard]]:
    """Groups of small shards, of runs that added to the corpus: others plan theirs as a whole."""
    added = {run.run for run in runs if run.kind == "add"}
    classes = defaultdict(list)
    for shard in shards:
        if shard.run in added and _size(shard) < _LARGE_BYTES:
            classes[shard.split, shard.lang, _size_class(_size(shard))].append(shard)
    due = (each for each in classes.values() if len({s.run for s in each}) >= FILES_A_MERGE)
    return [group for each in due for group in pack(each, _size, _MERGED_BYTES) if len(group) > 1]


def merge_shards(writer: ShardWriter, number: int, shards: list[Shard]) -> Shard:
    optional = optional_columns(shards)
    rows = (table for shard in shards for table in shard_rows(writer.folder, shard, optional))
    merged = writer.store(number, rows, optional)
    assert merged.n_documents == sum(shard.n_documents for shard in shards)
    return merged


def merged_table(folder: CorpusFolder, name: str, files: list[File], run: int) -> list[File]:
    """The files of a table, with its small ones merged. This newsmill need not know the table."""
    classes = defaultdict(list)
    for file in files:
        classes[_size_class(file.bytes)].append(file)
    result = []
    for size_class, members in classes.items():
        if len(members) >= FILES_A_MERGE and members[0].bytes < _LARGE_BYTES:
            schema = pa.unify_schemas([_schema(folder, file) for file in members])
            rows = (conformed(table, schema) for f in members for table in folder.read_parquet(f))
            path = f"{name}/{run:05}-merged-{size_class}.parquet"
            members = [folder.write_parquet(path, schema, rebatch(rows, 16 << 20))]
        result += members
    return sorted(result, key=lambda file: file.path)


def _schema(folder: CorpusFolder, file: File) -> pa.Schema:
    with open_parquet(folder.checked_path(file)) as parquet:
        return parquet.schema_arrow


def _size(shard: Shard) -> int:
    return sum(file.bytes for file in shard.files())


def _size_class(size: int) -> int:
    return math.ceil(math.log(max(1, size / _SMALLEST_BYTES), FILES_A_MERGE))
