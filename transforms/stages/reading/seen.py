"""The files and chunks whose rows have all been taken in, so that no run parses them again.

This only saves time: a row that is parsed again is known by its `doc_id`.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base import hashing, storage
from newsmill.transforms.base.batches import table_of
from newsmill.transforms.corpus.tables import ORIGINS
from newsmill.transforms.stages.reading.units import Unit
from newsmill.transforms.work.installation import installation
from newsmill.transforms.work.run import Run

# After these, the corpus may lack rows that it once had seen.
_FORGETTING = ("repair", "restore")


@dataclass(frozen=True)
class Origin:
    """A file, or a range of a database's table.

    `key` is a hash of its name and of how it is read. `seen` has the number of rows of each chunk
    that was taken in before, by the chunk's hash. If it `is_unchanged`, those are all its chunks.
    """

    key: str
    stamp: str | None
    seen: dict[str, int] = field(default_factory=dict)
    is_unchanged: bool = False


def origins_of(run: Run, units: list[Unit]) -> list[Origin]:
    """The origin of each unit. To be asked before they are read."""
    reading = run.settings.source.model_dump_json(exclude={"paths", "timeout_seconds"})
    how = hashing.identity([ascii(installation()), reading])
    names = [(unit.source.name, unit.selection and unit.selection.row_noun) for unit in units]
    keys = [hashing.identity([how, ascii(name)]) for name in names]
    files = [unit.source.name for unit in units if not unit.selection]
    stamps = dict(zip(files, storage.stamps(files), strict=True))
    # Of several rows for an origin, the latest stays.
    earlier = {row["key"]: row for row in sorted(_stored(run, keys), key=lambda row: row["run"])}
    origins = []
    for key, unit in zip(keys, units, strict=True):
        stamp, row = stamps.get(unit.source.name), earlier.get(key)
        seen = dict(zip(row["chunks"], row["rows"], strict=True)) if row else {}
        origins.append(Origin(key, stamp, seen, bool(row and stamp and stamp == row["stamp"])))
    return origins


def record_origins(run: Run, read: Collection[Origin]) -> None:
    """Add what was read to the corpus. One has a stamp only if all of its chunks are `seen`."""
    rows = [(each.key, each.stamp, [*each.seen], [*each.seen.values()]) for each in read]
    run.add_tables(ORIGINS, [table_of(sorted(rows), ORIGINS.without_run())])


def _stored(run: Run, keys: list[str]) -> Iterator[dict[str, Any]]:
    if base := run.change.extended:
        since = max((each.run for each in base.runs if each.kind in _FORGETTING), default=0)
        is_wanted = (pc.field("run") > since) & pc.field("key").isin(pa.array(keys, pa.string()))
        for table in run.folder.read_table(base, ORIGINS):
            yield from table.filter(is_wanted).to_pylist()
