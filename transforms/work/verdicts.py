"""Verdicts: how a pass drops articles, and which of several copies it keeps."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.texts import rows_where
from newsmill.transforms.work.parts import FIRST_PUBLISHED_PART, ROW_BITS, Parts
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.sql import Sql, load_rows
from newsmill.transforms.work.tables import WorkTable
from newsmill.transforms.work.units import Unit

# `row_id` is never a published article. `keeper` is the copy that it gives way to, if any.
VERDICTS = pa.schema(
    {"row_id": pa.int64(), "keeper": pa.int64(), "reason": pa.string(), "detail": pa.string()}
)


@dataclass(frozen=True)
class Articles:
    """The articles of `parts` against which no pass has given a verdict so far."""

    parts: Parts
    verdicts: tuple[WorkTable, ...] = ()

    def without(self, *verdicts: WorkTable) -> "Articles":
        return replace(self, verdicts=self.verdicts + verdicts)

    @property
    def new(self) -> "Articles":
        """Those that are not published yet."""
        return self.among(part.number for part in self.parts.new_parts())

    @property
    def published(self) -> "Articles":
        return self.among(part for part in self.parts.by_number if part >= FIRST_PUBLISHED_PART)

    def among(self, parts: Iterable[int]) -> "Articles":
        chosen = {number: self.parts.by_number[number] for number in parts}
        return replace(self, parts=replace(self.parts, by_number=chosen))

    def load(self, db: Sql, name: str, columns: Sequence[str]) -> None:
        """Copy their `row_id` and some more columns into the SQL table `name`."""
        names = ["row_id", *columns]
        load_rows(db, name, (rows for _, rows in self._by_part(names)), self.parts.schema(names))

    def units(self, run: Run, name: str) -> list[Unit]:
        """A unit for each part. A new one's has the row ids that stand; others have no verdicts."""
        listed = (each for each in self.new._by_part(["row_id"]) if len(each[1]))
        return [*run.listed_units(name, listed), *self.published.parts.units()]

    def _by_part(self, columns: Sequence[str]) -> Iterator[tuple[int, pa.Table]]:
        found = (rows["row_id"] for table in self.verdicts for rows in table.read_all(["row_id"]))
        dropped = np.sort(np.concatenate([np.zeros(0, np.int64), *found]))
        for part in self.parts.by_number:
            start, end = dropped.searchsorted([part << ROW_BITS, (part + 1) << ROW_BITS])
            rows = self.parts.read(part, columns)
            yield part, rows_where(rows, ~np.isin(rows["row_id"], dropped[start:end]))


class Tier(IntEnum):
    """An article's priority among its copies. A lower tier wins whatever its length."""

    PUBLISHED = 0
    # In a rebuild, no story may change sides between train and the held-out splits.
    FORMERLY_HELD_OUT = 1
    FORMERLY_IN_TRAIN = 2
    # The source has put it in val or test.
    GIVEN_AS_HELD_OUT = 3
    NEW = 4
    NEWLY_HELD_OUT = 5


# The row id decides only between rows that are equal in every field.
BEST_FIRST = [
    ("tier", "ascending"),
    ("n_chars", "descending"),
    ("doc_id", "ascending"),
    ("row_id", "ascending"),
]
RANK_COLUMNS = [name for name, _ in BEST_FIRST]


def best_first_sql(table: str) -> str:
    return ", ".join(f"{table}.{name} {order.removesuffix('ending')}" for name, order in BEST_FIRST)
