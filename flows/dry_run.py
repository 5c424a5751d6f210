"""`newsmill run --dry-run`: what would be read, from a look at the start of each source."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field

from rich.filesize import decimal

from newsmill.sql.output import printable
from newsmill.transforms.settings import Settings
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.chunk_files import date_order, rows_of
from newsmill.transforms.stages.reading.columns import FIELDS, TEXT_FIELDS
from newsmill.transforms.stages.reading.counts import SourceCounts, checked_total, listed
from newsmill.transforms.stages.reading.discover import Source, Sources
from newsmill.transforms.stages.reading.records import Record, each_record
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.stages.reading.units import Unit, chunks, read_plan
from newsmill.transforms.text.composition.compose import clean_article

_MOST_SOURCES = 20
_MOST_ROWS = 1_000
_ARTICLES = 4
_EXCERPT = 300


@dataclass
class _Look:
    """What the first rows of one source showed."""

    source: Source
    about: str
    tally: SourceCounts = field(default_factory=SourceCounts)
    columns: dict[str, dict[str, None]] = field(default_factory=dict)
    records: list[tuple[str, Record]] = field(default_factory=list)


def dry_run(sources: Sources, settings: Settings) -> str:
    """Refuses what a run would refuse in those rows, and writes nothing."""
    reading = settings.source
    with read_plan(sources, reading, {}) as plan:
        units: dict[Source, list[Unit]] = {source: [] for source in sources.found}
        for unit in plan.units:
            units[unit.source].append(unit)
        looks = [_look(units[source], reading) for source in _some(sources.found)]
    # A column that is mapped may be in one of the sources that were not opened.
    check = reading if len(looks) == len(units) else reading.model_copy(update={"columns": {}})
    total = checked_total([{look.source.name: look.tally for look in looks}], check)
    kinds = Counter(source.kind for source in sources.found)
    n_bytes = sum(unit.n_bytes for unit in plan.units)
    size = f"{decimal(n_bytes)} as stored" if n_bytes else "of unknown size"
    lines = [f"Sources: {', '.join(f'{n:,} {kind}' for kind, n in kinds.items())}; {size}"]
    lines += [f"  {look.source.name}: {look.about}" for look in looks]
    if len(units) > len(looks):
        lines.append(f"  and {len(units) - len(looks):,} more, which were not opened")
    if sources.passed_over:
        lines.append(f"Files that would not be read: {listed(sources.passed_over)}.")
    lines += [*_columns(looks), *_articles(looks), "", f"In the first {total.rows:,} rows"]
    languages = Counter(record.lang for look in looks for _, record in look.records)
    counts = ", ".join(f"{lang} {count:,}" for lang, count in languages.most_common(12))
    lines += [f"  {line}" for line in (f"Languages: {counts or 'none'}.", *total.warnings())]
    return "\n".join(map(printable, [*lines, "", "Nothing was written."]))


def _some(found: list[Source]) -> list[Source]:
    """One of each kind, and the others spread evenly."""
    chosen = {source.kind: source for source in reversed(found)}.values()
    spread = found[:: -(-len(found) // _MOST_SOURCES)] if found else []
    some = list(dict.fromkeys([*chosen, *spread]))[:_MOST_SOURCES]
    return sorted(some, key=lambda source: source.name)


def _look(units: list[Unit], settings: SourceSettings) -> _Look:
    source, selection = units[0].source, units[0].selection
    size = sum(unit.n_bytes for unit in units)
    facts = [source.kind, selection and selection.label, size and decimal(size)]
    look = _Look(source, ", ".join(str(fact) for fact in facts if fact))
    if rows := _first_rows(units, settings):
        found = each_record(rows, settings, look.tally)
        look.records = [(place, each) for place, each in found if isinstance(each, Record)]
        for layout in rows.layouts:
            for name, columns in layout.columns.items():
                look.columns.setdefault(name, {}).update(dict.fromkeys(columns))
    return look


def _first_rows(units: list[Unit], settings: SourceSettings) -> RowTable | None:
    for unit in units:
        name = unit.source.name
        with closing(chunks(unit, settings)) as stream:
            for chunk in stream:
                order = date_order(unit, settings, [rows_of(chunk, name, settings.columns, "")])
                if (rows := rows_of(chunk, name, settings.columns, order)).count:
                    return rows.first(_MOST_ROWS)
    return None


def _columns(looks: list[_Look]) -> Iterator[str]:
    alike: dict[tuple[str, ...], list[str]] = {}
    for look in looks:
        if look.columns:
            mapping = tuple(", else ".join(look.columns.get(name, ["-"])) for name in FIELDS)
            alike.setdefault(mapping, []).append(look.source.name)
    for mapping, (first, *others) in alike.items():
        yield ""
        yield f"Columns of {first}" + (f" and {len(others)} more" if others else "")
        yield from (f"  {name:<12} {column}" for name, column in zip(FIELDS, mapping, strict=True))


def _articles(looks: list[_Look]) -> Iterator[str]:
    """Languages take turns, and in each an article with markup comes first."""
    by_language: dict[str, list[tuple[str, Record]]] = {}
    for look in looks:
        for place, record in look.records:
            by_language.setdefault(record.lang, []).append((place, record))
    turns: list[tuple[int, tuple[str, Record]]] = []
    for found in sorted(by_language.values(), key=len, reverse=True):
        found.sort(key=lambda each: "</" not in each[1].description + each[1].content)
        turns += enumerate(found[:_ARTICLES])
    for _, (place, record) in sorted(turns, key=lambda turn: turn[0])[:_ARTICLES]:
        raw = (record.title, record.description, record.content)
        yield ""
        yield f"{place} ({record.lang}, {record.published or 'no date'})"
        for name, text in zip(TEXT_FIELDS, raw, strict=True):
            if text:
                yield f"  {name:<12} {_excerpt(text)}"
        yield f"  {'cleaned':<12} {_excerpt(clean_article(*raw).text) or '(empty, so dropped)'}"


def _excerpt(text: str) -> str:
    more = f"… ({len(text):,} characters)" if len(text) > _EXCERPT else ""
    return text[:_EXCERPT] + more
