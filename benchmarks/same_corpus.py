"""Comparing two corpora file by file, wherever each lies."""

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import read_manifest
from newsmill.transforms.corpus.tables import ORIGINS


def differences(one: str, other: str) -> list[str]:
    """The files in which the corpora differ: ids, documents, keys, tables and the tokenizer's.

    All must have the same bytes, but for a table's file, whose rows may come in another order.
    """
    manifests = read_manifest(one), read_manifest(other)
    paths, others = ({file.path for file in each.files()} for each in manifests)
    tables = {file.path for files in manifests[0].tables.values() for file in files}
    found = paths ^ others
    # The origins say where the sources lay.
    for path in paths & others - {file.path for file in manifests[0].tables[ORIGINS.name]}:
        a, b = (storage.read_bytes(f"{root}/{path}") for root in (one, other))
        if a != b and not (path in tables and _sorted_rows(a).equals(_sorted_rows(b))):
            found.add(path)
    return sorted(found)


def _sorted_rows(parquet: bytes) -> pa.Table:
    with duckdb.connect() as db:
        return db.from_arrow(pq.read_table(pa.BufferReader(parquet))).order("ALL").to_arrow_table()
