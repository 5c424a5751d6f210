"""Units of reading, each for one worker, and the readers that they go to."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial

from newsmill.transforms.base import storage
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.columns import Chosen, Mapper, map_columns
from newsmill.transforms.stages.reading.discover import Source, Sources
from newsmill.transforms.stages.reading.kinds import Kind
from newsmill.transforms.stages.reading.readers import (
    columnar,
    csv_files,
    feed_items,
    feeds,
    json_files,
    jsonl,
    regular_jsonl,
    tables,
)
from newsmill.transforms.stages.reading.readers.databases import selection
from newsmill.transforms.stages.reading.readers.databases.selection import Selection
from newsmill.transforms.stages.reading.readers.lines import parse_overlong
from newsmill.transforms.stages.reading.readers.streams import DAMAGE, cut_short
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.stages.reading.rows import Chunk, Form, Row

_CUTTERS: dict[Kind, Callable[[str, SourceSettings], Iterator[Chunk]]] = {
    "JSON": json_files.cut,
    "CSV": csv_files.cut,
    "Parquet": columnar.cut_parquet,
    "Arrow": columnar.cut_arrow,
    "feed": feeds.cut_xml,
}
_PARSERS: dict[Form, Callable[[bytes, int, Mapper], Iterator[Row]]] = {
    "json lines": jsonl.parse,
    "table": tables.parse,
    "xml feed": feed_items.parse_xml,
    "json feed": feed_items.parse_json,
    "overlong": parse_overlong,
}
_SHORTCUTS: dict[Form, Callable[[bytes, int, Mapper], RowTable | None]] = {
    "json lines": regular_jsonl.parse,
    "table": tables.parse_sound,
}


@dataclass(frozen=True)
class Unit:
    """A file, or a `selection` from a database. It may hold a password: never store it."""

    source: Source
    n_bytes: int
    selection: Selection | None = None


@dataclass(frozen=True)
class ReadPlan:
    """`units` come largest first. `watermarks` are to be stored once the run has published."""

    units: list[Unit]
    watermarks: dict[str, str]


@contextmanager
def read_plan(
    sources: Sources, settings: SourceSettings, watermarks: dict[str, str]
) -> Iterator[ReadPlan]:
    """Units can be read for as long as this is open: it holds the databases' snapshots."""
    units, marks = [], {}
    files = [source.name for source in sources.found if source.kind in _CUTTERS]
    sizes = dict(zip(files, storage.sizes(files), strict=True))
    with ExitStack() as snapshots:
        for source in sources.found:
            if source.kind in _CUTTERS:
                units.append(Unit(source, sizes[source.name] or 0))
                continue
            plan = snapshots.enter_context(
                selection.planned(source, settings, watermarks.get(source.name))
            )
            units += [Unit(source, plan.n_bytes // len(plan.parts), part) for part in plan.parts]
            if plan.watermark:
                marks[source.name] = plan.watermark
        yield ReadPlan(sorted(units, key=lambda unit: -unit.n_bytes), marks)


def chunks(unit: Unit, settings: SourceSettings) -> Generator[Chunk, None, None]:
    if unit.selection:
        yield from selection.cut(unit.source, unit.selection, settings)
        return
    try:
        yield from _CUTTERS[unit.source.kind](unit.source.name, settings)
    except DAMAGE as error:
        raise cut_short(unit.source.name, error) from error


def parse(chunk: Chunk, chosen: Chosen) -> Iterator[Row]:
    return _PARSERS[chunk.form](chunk.data, chunk.first_row, _mapper(chunk, chosen))


def parse_whole(chunk: Chunk, chosen: Chosen) -> RowTable:
    """The rows that `parse` gives, read a column at a time if nothing in the chunk is amiss."""
    shortcut = _SHORTCUTS.get(chunk.form)
    found = shortcut and shortcut(chunk.data, chunk.first_row, _mapper(chunk, chosen))
    return found or RowTable.of_rows(parse(chunk, chosen))


def _mapper(chunk: Chunk, chosen: Chosen) -> Mapper:
    return lru_cache(maxsize=256)(partial(map_columns, chosen=chosen, notes=chunk.notes))
