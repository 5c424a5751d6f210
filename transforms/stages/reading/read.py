"""Reading all sources of a run into chunks."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import RunRecord
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.chunk_files import ChunkFile, cut_source
from newsmill.transforms.stages.reading.counts import listed
from newsmill.transforms.stages.reading.discover import Sources
from newsmill.transforms.stages.reading.seen import Origin, origins_of, record_origins
from newsmill.transforms.stages.reading.units import Unit, read_plan
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.tables import codec_for

# A date further ahead is no fault of time zones, and might hold an article back for years.
PLAUSIBLY_AHEAD = timedelta(days=1)


@dataclass(frozen=True)
class Read:
    """An origin with all of its chunks, unless it is unchanged and so was not opened."""

    source: str
    origin: Origin
    files: list[ChunkFile]

    @property
    def seen_rows(self) -> int:
        """The number of rows in the chunks that need no parsing."""
        if self.origin.is_unchanged:
            return sum(self.origin.seen.values())
        return sum(self.origin.seen.get(file.rows_hash, 0) for file in self.files)


@dataclass(frozen=True)
class Chunks:
    """All that was read, as files in `folder`, and what the run's record says of its sources."""

    read: list[Read]
    folder: str
    sources: list[str]
    watermarks: dict[str, str]

    @property
    def files(self) -> list[ChunkFile]:
        """Those that may have new rows."""
        return [f for each in self.read for f in each.files if f.rows_hash not in each.origin.seen]

    def record(self, run: Run, rows: Mapping[str, int]) -> None:
        """Note the chunks as seen that `rows` counts, by their paths."""
        origins = []
        for each in self.read:
            if not each.origin.is_unchanged:
                known = each.origin.seen
                counts = {f.rows_hash: known.get(f.rows_hash, rows.get(f.path)) for f in each.files}
                seen = {chunk: count for chunk, count in counts.items() if count is not None}
                stamp = each.origin.stamp if len(seen) == len(each.files) else None
                origins.append(Origin(each.origin.key, stamp, seen))
        record_origins(run, origins)


def read_sources(run: Run, sources: Sources) -> Chunks:
    work, settings, base = run.folder.reading, run.settings, run.change.extended
    storage.remove(work.root)
    storage.make_folder(work.root)
    min_age = timedelta(hours=settings.intake.min_age_hours)
    watermarks = usable_watermarks(base.runs, min_age) if base else {}
    # The work of an interrupted run may take the room that the chunks had.
    codec = "zstd" if storage.is_file(run.folder.work.fingerprint) else codec_for(work.root)
    cut = partial(_cut, work.folder("chunks"), settings.source, codec)
    with read_plan(sources, settings.source, watermarks) as plan:
        every = list(zip(plan.units, origins_of(run, plan.units), strict=True))
        units = [(number, each) for number, each in enumerate(every) if not each[1].is_unchanged]
        files = iter(run.executor.within(work).for_each("read", cut, units, list[ChunkFile]))
    read = [
        Read(unit.source.name, origin, [] if origin.is_unchanged else next(files))
        for unit, origin in every
    ]
    if sources.passed_over:
        run.warnings.append(f"Files that were not read: {listed(sources.passed_over)}.")
    if base and any(unit.selection for unit in plan.units):
        run.warnings.extend(changed_selection(base.runs, sources.names, settings.source))
    return Chunks(read, work.root, sources.names, plan.watermarks)


def _cut(
    folder: str, settings: SourceSettings, codec: str | None, number: int, unit: tuple[Unit, Origin]
) -> list[ChunkFile]:
    return cut_source(folder, settings, number, unit[0], unit[1].seen, codec)


def changed_selection(runs: list[RunRecord], names: list[str], now: SourceSettings) -> list[str]:
    """A warning if the table or query is not that of the last run on these sources."""
    last = next((run for run in reversed(runs) if set(run.sources) & set(names)), None)
    if not last:
        return []
    before = last.settings.get("source", {})
    changed = [
        f"source.{key}"
        for key, value in (("table", now.table), ("query", now.query))
        if before.get(key, "").split() != value.split()
    ]
    if not changed:
        return []
    return [
        f"{changed[-1]} has changed since run {last.run}. Articles that are now left out stay "
        "published. --rebuild --allow-missing takes them out."
    ]


def usable_watermarks(runs: list[RunRecord], min_age: timedelta) -> dict[str, str]:
    """For each database, the newest watermark below which no row is still held back."""
    watermarks: dict[str, str] = {}
    for run in runs:
        if run.kind == "rebuild":
            watermarks = {}
        # A run that began this much later has taken the rows that were held back.
        wait = timedelta(hours=run.settings.get("intake", {}).get("min_age_hours", 0))
        readers = (each for each in runs if each.watermarks.keys() >= run.watermarks.keys())
        ripe = run.finished + max(wait, min_age) + PLAUSIBLY_AHEAD
        if not run.held_back or any(each.started >= ripe for each in readers):
            watermarks |= run.watermarks
    return watermarks
