"""A chunk's rows as columns, which is how a run works on them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import TEXT, applied, are_filled, matching, text
from newsmill.transforms.stages.reading.columns import FIELDS, Layout
from newsmill.transforms.stages.reading.rows import Row, tidy

_FAULTS = pa.schema({"fault": TEXT, "raw_hash": TEXT, "too_long": pa.bool_()})
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))


@dataclass(frozen=True)
class RowTable:
    """`Row`s stored as columns. A field without a value is "", and each layout is listed once.

    `date_order` is the order of day and month that other rows of the source show. `former` are the
    rows as release 0.1 read them, if that differs.
    """

    numbers: pa.Array
    fields: dict[str, pa.Array]
    faults: dict[str, pa.Array]
    marks: pa.Array
    layouts: list[Layout]
    former: "RowTable | None" = None
    source: str = ""
    row_noun: str = ""
    date_order: str = ""

    @classmethod
    def of_rows(cls, rows: Iterable[Row]) -> "RowTable":
        listed, former = list(rows), None
        if any(row.former not in (None, row.fields) for row in listed):
            former = cls.of_rows(
                row._replace(fields=row.former or row.fields, former=None) for row in listed
            )
        return cls(
            pa.array([row.number for row in listed], pa.int64()),
            {name: pa.array([row.fields.get(name, "") for row in listed], TEXT) for name in FIELDS},
            {
                field.name: pa.array([getattr(row, field.name) for row in listed], field.type)
                for field in _FAULTS
            },
            pa.array([row.layout.marks for row in listed], pa.uint8()),
            list({id(row.layout): row.layout for row in listed}.values()),
            former,
        )

    @classmethod
    def of_columns(
        cls, numbers: pa.Array | np.ndarray, columns: Mapping[str, pa.Array], layout: Layout
    ) -> "RowTable":
        """Build a table of rows without a fault from the source's `columns`, which are text."""
        fields = dict.fromkeys(FIELDS, pa.repeat(text(""), len(numbers)))
        for field, names in layout.columns.items():
            found = [_tidied(columns[name].fill_null("")) for name in names if name in columns]
            fields[field] = found.pop() if found else fields[field]
            for preferred in reversed(found):
                fields[field] = pc.if_else(are_filled(preferred), preferred, fields[field])
        faults = {field.name: pa.nulls(len(numbers), field.type) for field in _FAULTS}
        marks = pa.array(np.full(len(numbers), layout.marks, np.uint8))
        layouts = [layout] if len(numbers) else []
        return cls(pa.array(numbers, pa.int64()), fields, faults, marks, layouts)

    @property
    def count(self) -> int:
        return len(self.numbers)

    def first(self, count: int) -> "RowTable":
        fields, faults = (
            {name: column[:count] for name, column in each.items()}
            for each in (self.fields, self.faults)
        )
        numbers, marks = self.numbers[:count], self.marks[:count]
        former = self.former and self.former.first(count)
        return replace(
            self, numbers=numbers, fields=fields, faults=faults, marks=marks, former=former
        )

    def as_table(self) -> pa.Table:
        origin = {"source": self.source, "row_noun": self.row_noun, "date_order": self.date_order}
        repeated = {
            name: pa.DictionaryArray.from_arrays(np.zeros(self.count, np.int32), [value])
            for name, value in origin.items()
        }
        own = {"number": self.numbers, "marks": self.marks}
        return pa.table(own | repeated | self.fields | self.faults)


def _tidied(texts: pa.Array) -> pa.Array:
    # RE2 finds one character many times faster than either of two.
    untidy = matching(texts, r"\r") | matching(texts, r"\x00")
    return pc.utf8_trim(applied(tidy, texts, untidy), _SPACES)
