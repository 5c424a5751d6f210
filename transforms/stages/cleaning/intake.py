"""Which rows a run takes in: not those that it has seen, and not those that are too young."""

from binascii import unhexlify
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base import storage
from newsmill.transforms.base.columns.compiled import utf8_of
from newsmill.transforms.base.columns.texts import Flags, whole
from newsmill.transforms.base.hashing import KEY_BYTES
from newsmill.transforms.corpus.files import all_rows, open_parquet
from newsmill.transforms.corpus.keys.columns import link_keys
from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.stages.reading.read import PLAUSIBLY_AHEAD
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.sql import stream_rows
from newsmill.transforms.work.tables import WorkTable

_ID = np.dtype(f"S{KEY_BYTES}")
_HALVES = pa.schema({"high": pa.uint64(), "low": pa.uint64()})
_REMOVED = pa.schema({"doc_id": pa.string(), "link_key": pa.binary(16), "label": pa.string()})


@dataclass(frozen=True)
class Intake:
    """The tests for taking a row in. `known` is a file of the sorted `doc_id`s of earlier runs.

    A rebuild takes those again, however young. `removed` has the rows that must stay out. The
    defaults take every row.
    """

    known: str | None = None
    rebuilding: bool = False
    now: datetime = datetime.min
    min_age: timedelta = timedelta()
    removed: WorkTable | None = None

    def are_known(self, doc_ids: pa.Array) -> Flags:
        assert self.known, "only a run on an existing corpus asks"
        with storage.map_file(self.known) as file:
            known, asked = np.frombuffer(file.read_buffer(), _ID), _packed(doc_ids)
            return np.array(known.take(known.searchsorted(asked), mode="clip") == asked)

    def removals_of(self, records: pa.Table) -> pa.Array:
        """The label of the removal that took each row or its link, or null."""
        removed = self.removed.read(0) if self.removed else _REMOVED.empty_table()
        rows = pc.index_in(records["doc_id"], whole(removed["doc_id"]))
        if removed["link_key"].null_count < len(removed):
            links = link_keys(whole(records["link"])), whole(removed["link_key"])
            rows = pc.coalesce(rows, pc.index_in(*links, skip_nulls=True))
        return whole(removed["label"].take(rows))

    def are_too_young(self, published: pa.Array) -> Flags:
        now = self.now.replace(tzinfo=None)
        age = np.datetime64(now) - published.to_numpy(zero_copy_only=False)
        return np.array(
            (age > np.timedelta64(-PLAUSIBLY_AHEAD))
            & (age < np.timedelta64(self.min_age))
            & bool(self.min_age)
        )


def plan_intake(run: Run, folder: str, now: datetime) -> Intake:
    """The intake of a run, whose known ids are stored in `folder`."""
    base, known = run.change.base, None
    if base:
        paths = (run.folder.published(each.documents.path) for each in base.shards)
        tables = chain(map(_doc_ids, paths), run.folder.read_table(base, DROPPED, ["doc_id"]))
        with run.sql() as db, storage.create(known := f"{folder}/ids") as file:
            stream_rows(db, "ids", map(_halves, tables), _HALVES)
            for batch in db.sql("FROM ids ORDER BY high, low").to_arrow_reader(1 << 20):
                file.write(np.stack([*batch.columns], axis=1).astype(">u8").tobytes())
    min_age = timedelta(hours=run.settings.intake.min_age_hours)
    return Intake(known, run.change.rebuild, now, min_age, _removed(run))


def _doc_ids(path: str) -> pa.Table:
    with open_parquet(path) as file:
        return all_rows(file, ["doc_id"])


def _halves(table: pa.Table) -> pa.Table:
    """Each id as two numbers, which sort as its bytes do."""
    halves = _packed(table["doc_id"]).view(">u8").astype(np.uint64)
    return pa.table([halves[::2], halves[1::2]], schema=_HALVES)


def _removed(run: Run) -> WorkTable | None:
    tables = [
        rows.append_column("label", pa.repeat(removal.label, len(rows)))
        for removal in run.change.removals
        if removal.rows
        for rows in run.folder.read_parquet(removal.rows, ["doc_id", "link_key"])
    ]
    if not tables:
        return None
    (removed := run.new_table("removed rows", _REMOVED)).write(0, pa.concat_tables(tables))
    return removed


def _packed(doc_ids: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return np.frombuffer(unhexlify(utf8_of(whole(doc_ids))[0].data), _ID)
