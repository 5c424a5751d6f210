"""Reading all sources of a run into chunks."""

from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from itertools import chain

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import RunRecord
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.chunk_files import ChunkFile, cut_source
from newsmill.transforms.stages.reading.counts import listed
from newsmill.transforms.stages.reading.discover import Sources
from newsmill.transforms.stages.reading.units import read_plan
from newsmill.transforms.work.run import Run

# A date further ahead is no fault of time zones, and might hold an article back for years.
PLAUSIBLY_AHEAD = timedelta(days=1)


@dataclass(frozen=True)
class Chunks:
    """All that was read, as files in `folder`, and what the run's record says of its sources."""

    files: list[ChunkFile]
    folder: str
    sources: list[str]
    watermarks: dict[str, str]


def read_sources(run: Run, sources: Sources) -> Chunks:
    work, settings, base = run.folder.reading, run.settings, run.change.extended
    storage.remove(work.root)
    storage.make_folder(work.root)
    min_age = timedelta(hours=settings.intake.min_age_hours)
    watermarks = usable_watermarks(base.runs, min_age) if base else {}
    cut = partial(cut_source, work.folder("chunks"), settings.source)
    with read_plan(sources, settings.source, watermarks) as plan:
        units = list(enumerate(plan.units))
        files = run.executor.within(work).for_each("read", cut, units, list[ChunkFile])
    if sources.passed_over:
        run.warnings.append(f"Files that were not read: {listed(sources.passed_over)}.")
    if base and any(unit.selection for unit in plan.units):
        run.warnings.extend(changed_selection(base.runs, sources.names, settings.source))
    return Chunks(list(chain.from_iterable(files)), work.root, sources.names, plan.watermarks)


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
