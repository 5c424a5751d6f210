"""What was read from each source, and whether that is good enough to go on."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import are_filled, flags
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.columns import no_text_column, spelling
from newsmill.transforms.stages.reading.dates import is_ambiguous
from newsmill.transforms.stages.reading.records import origin
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.text.languages import UNDETERMINED

# So few broken rows never stop a run, unless they are all that their source has.
_HANDFUL = 5
_MOST_NOTES = 10


@dataclass
class SourceCounts:
    """The rows of one source, and those among them that are worth a warning."""

    rows: int = 0
    # Of those, the ones in chunks that an earlier run has checked.
    unparsed: int = 0
    malformed: int = 0
    too_long: int = 0
    unreadable_dates: int = 0
    ambiguous_dates: int = 0
    detected_languages: int = 0
    overruled_languages: int = 0
    without_language: int = 0
    first_fault: str | None = None
    first_unreadable_date: str | None = None
    first_ambiguous_date: str | None = None
    first_overruled: str | None = None
    has_text: bool = False
    read_columns: set[str] = field(default_factory=set)
    # For each field that `source.columns` gives a path: whether it led to a value.
    tried_paths: set[str] = field(default_factory=set)
    found_paths: set[str] = field(default_factory=set)
    unread_fields: set[str] = field(default_factory=set)
    notes: set[str] = field(default_factory=set)

    def count_rows(self, rows: RowTable) -> None:
        """Count all rows, even those that an earlier run saw or that are held back."""
        self.rows += rows.count
        for layout in rows.layouts:
            self.has_text |= layout.has_text
            self.read_columns.update(*layout.columns.values())
            self.unread_fields |= layout.unread
            self.notes |= layout.notes
            self.tried_paths.update(layout.paths)
            self.found_paths.update(
                name for name in layout.paths if are_filled(rows.fields[name]).any()
            )

    def count_record(self, record: dict[str, Any]) -> None:
        if not record["reason"]:
            if record["unread_date"]:
                self._count_date(record["unread_date"])
            if record["lang"] == UNDETERMINED:
                self.without_language += 1
            elif record["label"] == UNDETERMINED:
                self.detected_languages += 1
            elif record["label"] != record["lang"]:
                self.overruled_languages += 1
                example = f"{origin(record)} ({record['lang']}, not {record['label']})"
                self.first_overruled = self.first_overruled or example
        elif record["reason"] == Reason.MALFORMED:
            self.malformed += 1
            self.first_fault = self.first_fault or record["detail"]
        elif record["reason"] == Reason.TOO_LONG:
            self.too_long += 1

    def _count_date(self, raw: str) -> None:
        if is_ambiguous(raw):
            self.ambiguous_dates += 1
            self.first_ambiguous_date = self.first_ambiguous_date or raw
        else:
            self.unreadable_dates += 1
            self.first_unreadable_date = self.first_unreadable_date or raw[:40]

    def add(self, other: "SourceCounts") -> None:
        for name in self.__dataclass_fields__:
            mine, theirs = getattr(self, name), getattr(other, name)
            if isinstance(mine, set):
                mine |= theirs
            else:
                setattr(self, name, mine + theirs if type(mine) is int else mine or theirs)

    def warnings(self) -> list[str]:
        told = {
            f"Fields that were not read: {listed(self.unread_fields)}.": self.unread_fields,
            f"Malformed rows: {self.malformed:,}. The first: {self.first_fault}": self.malformed,
            f"Rows longer than source.max_article_bytes: {self.too_long:,}.": self.too_long,
            f"Dates left empty as unreadable: {self.unreadable_dates:,}, "
            f"such as {self.first_unreadable_date!r}.": self.unreadable_dates,
            f"Dates left empty as ambiguous: {self.ambiguous_dates:,}, "
            f"such as {self.first_ambiguous_date!r}. "
            'Set source.date_order to "day-first" or "month-first".': self.ambiguous_dates,
            "Articles without a language, filed by their text: "
            f"{self.detected_languages:,}.": self.detected_languages,
            "Articles filed by their text, against their label: "
            f"{self.overruled_languages:,}, such as {self.first_overruled}. "
            'source.check_language = "none" trusts labels.': self.overruled_languages,
            f"Articles whose language is not clear, filed as {UNDETERMINED}: "
            f"{self.without_language:,}.": self.without_language,
        }
        notes = sorted(self.notes)
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [f"And {len(notes) - _MOST_NOTES:,} more such notes."]
        return [warning for warning, applies in told.items() if applies] + notes


def count_notable(by_source: dict[str, SourceCounts], records: pa.Table) -> None:
    """Count what is worth a warning in filtered records, by their source."""
    columns = ["source", "row_noun", "number", "lang", "label", "unread_date", "reason", "detail"]
    table = records.select(columns)
    notable = flags(table["reason"].is_valid()) | flags(table["unread_date"].is_valid())
    notable |= flags(pc.not_equal(table["lang"], table["label"]))
    notable |= flags(pc.equal(table["lang"], UNDETERMINED))
    for record in table.filter(notable).to_pylist():
        by_source[record["source"]].count_record(record)


def listed(names: Iterable[str], most: int = 20) -> str:
    names = sorted(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def checked_total(
    parts: Iterable[dict[str, SourceCounts]], settings: SourceSettings
) -> SourceCounts:
    """The counts of the whole run. Refuses a source that was mostly misread."""
    sources: dict[str, SourceCounts] = {}
    for part in parts:
        for source, counts in part.items():
            sources.setdefault(source, SourceCounts()).add(counts)
    total = SourceCounts()
    for source, counts in sources.items():
        _check(source, counts, settings)
        total.add(counts)
    read = set(map(spelling, total.read_columns))
    for name, column in settings.columns.items() if not total.unparsed else ():
        if name in total.tried_paths - total.found_paths:
            complaint = f"source.columns.{name} is {column!r}, but no row has a value there."
            # A night's few new rows may all lack one.
            if not settings.watermark:
                raise InputError(complaint)
            total.notes.add(complaint)
        elif column and read and name not in total.tried_paths and spelling(column) not in read:
            raise InputError(
                f"source.columns.{name} is {column!r}, but no source has that column. "
                f"They have: {listed(total.read_columns | total.unread_fields, 40)}."
            )
    return total


def _check(source: str, counts: SourceCounts, settings: SourceSettings) -> None:
    too_many = counts.malformed > _HANDFUL or counts.malformed == counts.rows
    if too_many and counts.malformed > settings.max_malformed_share * counts.rows:
        raise InputError(
            f"{counts.malformed:,} of the {counts.rows:,} rows of {source} are malformed. "
            f"The first:\n{counts.first_fault}\n"
            "Mend the source, or raise source.max_malformed_share to drop such rows."
        )
    if counts.unread_fields and not (counts.has_text or counts.unparsed):
        raise InputError(no_text_column(source, sorted(counts.read_columns | counts.unread_fields)))
