"""`newsmill run --dry-run`: what a run would make of the first rows of each source."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from rich.filesize import decimal

from newsmill.sql.output import printable
from newsmill.transforms.base.columns.texts import whole
from newsmill.transforms.corpus import reasons
from newsmill.transforms.corpus.change import Change
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.benchmarks.verdicts import Screen
from newsmill.transforms.stages.benchmarks.wanted import Wanted
from newsmill.transforms.stages.cleaning.drafts import Cleaner, RowCounts
from newsmill.transforms.stages.cleaning.samples import Samples
from newsmill.transforms.stages.finishing.articles import Finisher
from newsmill.transforms.stages.reading.chunk_files import rows_of, shown_order
from newsmill.transforms.stages.reading.columns import FIELDS
from newsmill.transforms.stages.reading.counts import checked_total, listed
from newsmill.transforms.stages.reading.discover import Source, Sources
from newsmill.transforms.stages.reading.records import origin
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.stages.reading.units import Unit, chunks, read_plan
from newsmill.transforms.stages.steps import ActiveSteps, OwnCode
from newsmill.transforms.text import TEXT_FIELDS

_MOST_SOURCES = 20
_MOST_ROWS = 1_000
_ARTICLES = 4
_EXCERPT = 300

Row = dict[str, Any]


@dataclass
class _Look:
    """What the first rows of one source showed. A row that was cleaned has its `cleaned` text."""

    source: Source
    about: str
    columns: dict[str, dict[str, None]] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)


def dry_run(
    sources: Sources,
    change: Change,
    own_code: OwnCode | None = None,
    forecast: Sequence[str] = (),
    benchmarks: Sequence[Wanted] = (),
) -> str:
    """Describe those rows, or refuse what a run would refuse in them. Writes nothing."""
    lines = _sources(sources, change, own_code, benchmarks) if sources.names else ["Sources: none"]
    lines += ["", *forecast, ""] if forecast else []
    if change.base and change.retrain:
        documents = change.base.n_documents
        lines += ["", f"A new tokenizer would encode all text, now {documents:,} documents."]
    lines += [f"A run would be refused: {conflict}" for conflict in change.conflicts]
    return "\n".join(map(printable, [*lines, "", "Nothing was written."]))


def _sources(
    sources: Sources, change: Change, own_code: OwnCode | None, benchmarks: Sequence[Wanted]
) -> list[str]:
    reading, steps, counts = change.settings.source, ActiveSteps.of(change, own_code), RowCounts()
    with read_plan(sources, reading, {}) as plan:
        units: dict[Source, list[Unit]] = {source: [] for source in sources.found}
        for unit in plan.units:
            units[unit.source].append(unit)
        tried = partial(_as_a_run_would, change, steps, Screen.of(benchmarks), counts)
        looks = [_look(units[source], reading, tried) for source in _some(sources.found)]
    # A column that is mapped may be in one of the sources that were not opened.
    check = reading if len(looks) == len(units) else reading.model_copy(update={"columns": {}})
    total = checked_total([counts.by_source], check)
    kinds = Counter(source.kind for source in sources.found)
    n_bytes = sum(unit.n_bytes for unit in plan.units)
    size = f"{decimal(n_bytes)} as stored" if n_bytes else "of unknown size"
    lines = [f"Sources: {', '.join(f'{n:,} {kind}' for kind, n in kinds.items())}; {size}"]
    lines += [f"  {look.source.name}: {look.about}" for look in looks]
    if len(units) > len(looks):
        lines.append(f"  and {len(units) - len(looks):,} more, which were not opened")
    if sources.passed_over:
        lines.append(f"Files that would not be read: {listed(sources.passed_over)}.")
    rows = [row for look in looks for row in look.rows]
    articles = [row for row in rows if "cleaned" in row]
    lines += [*_columns(looks), *_examples(articles), "", f"In the first {total.rows:,} rows"]
    languages = Counter(row["lang"] for row in articles).most_common(12)
    found = [f"Languages: {', '.join(f'{lang} {n:,}' for lang, n in languages) or 'none'}."]
    lines += [f"  {line}" for line in (*found, *_effects(rows), *total.warnings())]
    if left_off := steps.left_off + change.left_off:
        lines += ["", f"Off for this corpus, which is older: {', '.join(left_off)}."]
    return lines


def _some(found: list[Source]) -> list[Source]:
    """The sources to open: one of each kind, and the others spread evenly."""
    chosen = {source.kind: source for source in reversed(found)}.values()
    spread = found[:: -(-len(found) // _MOST_SOURCES)] if found else []
    some = list(dict.fromkeys([*chosen, *spread]))[:_MOST_SOURCES]
    return sorted(some, key=lambda source: source.name)


def _look(
    units: list[Unit], reading: SourceSettings, tried: Callable[[RowTable], list[Row]]
) -> _Look:
    source, selection = units[0].source, units[0].selection
    size = sum(unit.n_bytes for unit in units)
    facts = [source.kind, selection and selection.label, size and decimal(size)]
    look = _Look(source, ", ".join(str(fact) for fact in facts if fact))
    if rows := _first_rows(units, reading):
        look.rows = tried(rows)
        for layout in rows.layouts:
            for name, columns in layout.columns.items():
                look.columns.setdefault(name, {}).update(dict.fromkeys(columns))
    return look


def _as_a_run_would(
    change: Change, steps: ActiveSteps, screen: Screen | None, counts: RowCounts, rows: RowTable
) -> list[Row]:
    """The rows after all steps but the passes, which need the whole corpus."""
    batch = Cleaner(change.settings, steps).clean([rows], counts, Samples())
    finisher = Finisher(change.settings, steps, change.run, change.rebuild)
    articles = finisher.finish(batch.drafts, whole(batch.drafts["text"]), [batch.losses])
    articles = screen.judged(articles) if screen else articles
    rules: dict[str, dict[str, None]] = defaultdict(dict)
    for edit in batch.edits.to_pylist():
        rules[edit["doc_id"]][edit["rule"]] = None
    records: list[Row] = batch.records.to_pylist()
    outcomes = articles.select(["text", "reason", "detail"]).rename_columns({"text": "cleaned"})
    cleaned = [row for row in records if not row["reason"]]
    for row, outcome in zip(cleaned, outcomes.to_pylist(), strict=True):
        row.update(outcome, rules=list(rules[row["doc_id"]]))
    return records


def _first_rows(units: list[Unit], settings: SourceSettings) -> RowTable | None:
    for unit in units:
        name = unit.source.name
        with closing(chunks(unit, settings)) as stream:
            for chunk in stream:
                if (rows := rows_of(chunk, name, settings.columns, settings.date_order)).count:
                    order = shown_order(unit, settings, [rows])
                    return replace(rows.first(_MOST_ROWS), date_order=order)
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


def _examples(articles: list[Row]) -> Iterator[str]:
    """A few articles before and after. Languages take turns, and markup comes first."""
    by_language = defaultdict(list)
    for row in articles:
        by_language[row["lang"]].append(row)
    turns: list[tuple[int, Row]] = []
    for found in sorted(by_language.values(), key=len, reverse=True):
        found.sort(key=lambda row: "</" not in row["description"] + row["content"])
        turns += enumerate(found[:_ARTICLES])
    for _, row in sorted(turns, key=lambda turn: turn[0])[:_ARTICLES]:
        shown = {name: _excerpt(row[name]) for name in TEXT_FIELDS} | {
            "cleaned": _excerpt(row["cleaned"]) or "(empty, so dropped)",
            "rules": ", ".join(row["rules"]),
            "dropped as": row["cleaned"] and row["reason"] and _label(row),
        }
        yield ""
        yield f"{origin(row)} ({row['lang']}, {row['published'] or 'no date'})"
        yield from (f"  {name:<12} {value}" for name, value in shown.items() if value)


def _effects(rows: list[Row]) -> Iterator[str]:
    """A line for each rule that changed some rows, and for each reason that drops some."""
    found = defaultdict(list)
    for row in rows:
        for rule in row.get("rules", ()):
            found[f"Changed by the rule {rule}"].append(row)
        if row["reason"]:
            found[f"Dropped as {_label(row)}"].append(row)
    for effect, affected in sorted(found.items()):
        yield f"{effect}: {len(affected):,}, such as {origin(affected[0])}."


def _label(row: Row) -> str:
    return reasons.label(row["reason"], row["detail"])


def _excerpt(text: str) -> str:
    more = f"… ({len(text):,} characters)" if len(text) > _EXCERPT else ""
    return text[:_EXCERPT] + more
