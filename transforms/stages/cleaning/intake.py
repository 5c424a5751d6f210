"""Which rows a run takes in: not those that it has seen, and not those that are too young."""

from binascii import unhexlify
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import chain

import numpy as np
import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.base.columns.compiled import utf8_of
from newsmill.transforms.base.columns.texts import Flags, whole
from newsmill.transforms.base.hashing import KEY_BYTES
from newsmill.transforms.corpus.manifest import File, RunRecord
from newsmill.transforms.work.staging import CorpusFolder

_ID = np.dtype(f"S{KEY_BYTES}")
# A date further ahead is no fault of time zones, and might hold an article back for years.
_PLAUSIBLY_AHEAD = timedelta(days=1)


@dataclass(frozen=True)
class Intake:
    """`known` is a file of sorted `doc_id`s. A rebuild takes those again, however young."""

    known: str | None
    rebuilding: bool
    now: datetime
    min_age: timedelta

    def are_known(self, doc_ids: pa.Array) -> Flags:
        if not self.known:
            return np.zeros(len(doc_ids), np.bool_)
        with storage.map_file(self.known) as file:
            known, asked = np.frombuffer(file.read_buffer(), _ID), _packed(doc_ids)
            return np.array(known.take(known.searchsorted(asked), mode="clip") == asked)

    def are_too_young(self, published: pa.Array) -> Flags:
        now = self.now.replace(tzinfo=None)
        age = np.datetime64(now) - published.to_numpy(zero_copy_only=False)
        return np.array(
            (age > np.timedelta64(-_PLAUSIBLY_AHEAD))
            & (age < np.timedelta64(self.min_age))
            & bool(self.min_age)
        )


def write_known(folder: CorpusFolder, files: list[File]) -> str | None:
    tables = chain.from_iterable(folder.read_parquet(file, ["doc_id"]) for file in files)
    packed = [_packed(table["doc_id"]) for table in tables]
    if not packed:
        return None
    known = np.concatenate(packed)
    known.sort()
    storage.write_bytes(path := folder.work.file("known", 0), pa.py_buffer(known))
    return path


def usable_watermarks(runs: list[RunRecord], min_age: timedelta) -> dict[str, str]:
    """The newest below which no row is still held back."""
    watermarks: dict[str, str] = {}
    for run in runs:
        if run.kind == "rebuild":
            watermarks = {}
        # A run that began this much later has taken the rows that were held back.
        wait = timedelta(hours=run.settings.get("intake", {}).get("min_age_hours", 0))
        readers = (each for each in runs if each.watermarks.keys() >= run.watermarks.keys())
        ripe = run.finished + max(wait, min_age) + _PLAUSIBLY_AHEAD
        if not run.held_back or any(each.started >= ripe for each in readers):
            watermarks |= run.watermarks
    return watermarks


def _packed(doc_ids: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return np.frombuffer(unhexlify(utf8_of(whole(doc_ids))[0].data), _ID)
