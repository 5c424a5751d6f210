"""The units in which sources are read, and from a unit to its chunks and their rows."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial

from newsmill.transforms.base import storage
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading import selection
from newsmill.transforms.stages.reading.columns import Chosen, Mapper, map_columns
from newsmill.transforms.stages.reading.discover import Source, Sources
from newsmill.transforms.stages.reading.kinds import READERS, reader_of
from newsmill.transforms.stages.reading.readers import tables
from newsmill.transforms.stages.reading.readers.lines import parse_overlong
from newsmill.transforms.stages.reading.readers.reader import Parser
from newsmill.transforms.stages.reading.readers.streams import telling_damage
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.stages.reading.rows import Chunk, Row
from newsmill.transforms.stages.reading.selection import Selection

_PARSERS = {
    parser.form: parser
    for parser in (
        Parser("table", tables.parse, tables.parse_sound),
        Parser("overlong", parse_overlong),
        *(parser for reader in READERS for parser in reader.parsers),
    )
}


@dataclass(frozen=True)
class Unit:
    """A file, or a `selection` from a database. It may hold a password: never store it."""

    source: Source
    n_bytes: int
    selection: Selection | None = None


@dataclass(frozen=True)
class ReadPlan:
    """The units to read, largest first, and the watermarks to store once they are published."""

    units: list[Unit]
    watermarks: dict[str, str]


@contextmanager
def read_plan(
    sources: Sources, settings: SourceSettings, watermarks: dict[str, str]
) -> Iterator[ReadPlan]:
    """Plan the units. They can be read for as long as this holds the databases' snapshots."""
    units, marks = [], {}
    files = [source.name for source in sources.found if reader_of(source.kind).cut]
    sizes = dict(zip(files, storage.sizes(files), strict=True))
    with ExitStack() as snapshots:
        for source in sources.found:
            if source.name in sizes:
                units.append(Unit(source, sizes[source.name] or 0))
                continue
            plan = snapshots.enter_context(
                selection.planned(source, settings, watermarks.get(source.name))
            )
            units += [
                Unit(source, plan.n_bytes // len(plan.selections), each) for each in plan.selections
            ]
            if plan.watermark:
                marks[source.name] = plan.watermark
        yield ReadPlan(sorted(units, key=lambda unit: -unit.n_bytes), marks)


def chunks(unit: Unit, settings: SourceSettings) -> Generator[Chunk, None, None]:
    if unit.selection:
        yield from selection.cut(unit.source, unit.selection, settings)
        return
    cut = reader_of(unit.source.kind).cut
    assert cut, "only a database has no `cut`"
    with telling_damage(unit.source.name):
        yield from cut(unit.source.name, settings)


def parse(chunk: Chunk, chosen: Chosen) -> Iterator[Row]:
    return _PARSERS[chunk.form].parse(chunk.data, chunk.first_row, _mapper(chunk, chosen))


def parse_whole(chunk: Chunk, chosen: Chosen) -> RowTable:
    """The rows that `parse` gives, read a column at a time if nothing in the chunk is amiss."""
    shortcut = _PARSERS[chunk.form].parse_whole
    found = shortcut and shortcut(chunk.data, chunk.first_row, _mapper(chunk, chosen))
    return found or RowTable.of_rows(parse(chunk, chosen))


def _mapper(chunk: Chunk, chosen: Chosen) -> Mapper:
    return lru_cache(maxsize=256)(partial(map_columns, chosen=chosen, notes=chunk.notes))
