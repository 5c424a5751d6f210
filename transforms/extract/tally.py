"""What was read from each source, and whether that is good enough to go on."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from newsmill.transforms.errors import InputError
from newsmill.transforms.extract.record import Record, Rejection
from newsmill.transforms.extract.values import UNDETERMINED
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.sources.rows import TEXT_FIELDS, Row

# So few broken rows never stop a run, however small their source.
_HANDFUL = 5


@dataclass
class Tally:
    rows: int = 0
    malformed: int = 0
    first_fault: str | None = None
    unreadable_dates: int = 0
    without_language: int = 0
    has_text: bool = False
    unread_fields: set[str] = field(default_factory=set)

    def count_passed(self, row: Row) -> None:
        """A row that an earlier run saw, or that is held back."""
        self.rows += 1
        self.unread_fields |= row.unread_fields
        self.has_text = self.has_text or any(name in row.fields for name in TEXT_FIELDS)

    def count(self, row: Row, result: Record | Rejection) -> None:
        self.count_passed(row)
        if isinstance(result, Record):
            self.unreadable_dates += result.published is None and "published" in row.fields
            self.without_language += result.lang == UNDETERMINED
        elif result.reason == "malformed":
            self.malformed += 1
            self.first_fault = self.first_fault or result.detail

    def add(self, other: "Tally") -> None:
        self.rows += other.rows
        self.malformed += other.malformed
        self.first_fault = self.first_fault or other.first_fault
        self.unreadable_dates += other.unreadable_dates
        self.without_language += other.without_language
        self.has_text |= other.has_text
        self.unread_fields |= other.unread_fields

    def warnings(self) -> list[str]:
        warnings = []
        if self.unread_fields:
            warnings.append(f"Fields that were not read: {listed(self.unread_fields)}.")
        if self.malformed:
            warnings.append(f"Malformed rows: {self.malformed:,}. The first: {self.first_fault}")
        if self.unreadable_dates:
            warnings.append(f"Dates left empty as unreadable: {self.unreadable_dates:,}.")
        if self.without_language:
            warnings.append(
                f"Articles without a language, filed as {UNDETERMINED}: {self.without_language:,}."
            )
        return warnings


def listed(names: Iterable[str], most: int = 20) -> str:
    names = sorted(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def checked_total(parts: Iterable[dict[str, Tally]], settings: SourceSettings) -> Tally:
    """The tally of the whole run. Refuses a source that was mostly misread."""
    sources: dict[str, Tally] = {}
    for part in parts:
        for source, tally in part.items():
            sources.setdefault(source, Tally()).add(tally)
    total = Tally()
    for source, tally in sources.items():
        _check(source, tally, settings)
        total.add(tally)
    return total


def _check(source: str, tally: Tally, settings: SourceSettings) -> None:
    too_many = tally.malformed > _HANDFUL or tally.malformed == tally.rows
    if too_many and tally.malformed > settings.max_malformed_share * tally.rows:
        raise InputError(
            f"{tally.malformed:,} of the {tally.rows:,} rows of {source} are malformed. "
            f"The first:\n{tally.first_fault}\n"
            "Mend the file (JSON Lines has one object a line), "
            "or raise source.max_malformed_share to drop such rows."
        )
    if tally.unread_fields and not tally.has_text:
        raise InputError(
            f"No row of {source} has a title, description or content. Its other fields are: "
            f"{listed(tally.unread_fields)}. Rename the one that holds the text."
        )
