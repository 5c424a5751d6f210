"""The articles that a run works on, in parts, from which any can be fetched by its row id.

A row id has the number of a part in its upper 32 bits, and a row of that part in the lower.
Published shards count as further parts, so a first run and a later one are the same code.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.base.batches import conformed
from newsmill.transforms.work.part_files import ARTICLES, NewPart, PublishedPart
from newsmill.transforms.work.sql import Sql, load_rows
from newsmill.transforms.work.tables import Integers

ROW_BITS = 32
FIRST_PUBLISHED_PART = 1 << 24
FIRST_WITHHELD_PART = 1 << 25
FIRST_PUBLISHED_ROW = FIRST_PUBLISHED_PART << ROW_BITS


def part_of(row_ids: Integers) -> Integers:
    return row_ids >> ROW_BITS


def row_of(row_ids: Integers) -> Integers:
    return row_ids & ((1 << ROW_BITS) - 1)


@dataclass(frozen=True)
class Parts:
    """Parts by number. Their columns are `ARTICLES`, the optional ones, and `row_id`."""

    by_number: Mapping[int, NewPart | PublishedPart]
    optional_columns: tuple[pa.Field, ...] = ()

    def __or__(self, other: "Parts") -> "Parts":
        optional = dict.fromkeys(self.optional_columns + other.optional_columns)
        return Parts({**self.by_number, **other.by_number}, tuple(optional))

    def new_parts(self) -> list[NewPart]:
        """The parts that this run has read."""
        return [part for part in self.by_number.values() if isinstance(part, NewPart)]

    @property
    def n_articles(self) -> int:
        return sum(part.n_articles for part in self.by_number.values())

    @property
    def text_bytes(self) -> int:
        """The size of the new parts' text."""
        return sum(part.text_bytes for part in self.new_parts())

    def units(self) -> list[tuple[int, None]]:
        """A unit of work for each part."""
        return [(number, None) for number in self.by_number]

    def schema(self, columns: Sequence[str]) -> pa.Schema:
        every = pa.schema([*ARTICLES, *self.optional_columns, ("row_id", pa.int64())])
        return pa.schema(map(every.field, columns))

    def read(self, part: int, columns: Sequence[str]) -> pa.Table:
        """All articles of one part."""
        rows, found = self.by_number[part].read(columns)
        return _as_table(found, (part << ROW_BITS) + rows, self.schema(columns))

    def fetch(self, row_ids: npt.ArrayLike, columns: Sequence[str]) -> Iterator[pa.Table]:
        """These articles in the order of their row ids, in tables of one part and language.

        `columns` must name more than `row_id`.
        """
        wanted, schema = np.sort(row_ids), self.schema(columns)
        parts, starts = np.unique(part_of(wanted), return_index=True)
        for part, left in zip(parts.tolist(), np.split(wanted, starts)[1:], strict=True):
            for found in self.by_number[part].read_rows(row_of(left), columns):
                count = len(next(iter(found.values())))
                yield _as_table(found, left[:count], schema)
                left = left[count:]

    def listed(self, part: int, rows: pa.Table | None, columns: Sequence[str]) -> pa.Table:
        """The articles that a unit lists by `row_id`, or else all of its part."""
        if rows is None:
            return self.read(part, columns)
        return pa.concat_tables(self.fetch(rows["row_id"], columns))

    def load(self, db: Sql, name: str, columns: Sequence[str]) -> None:
        """Copy some columns of all articles into the SQL table `name`."""
        tables = (self.read(part, columns) for part in self.by_number)
        load_rows(db, name, tables, self.schema(columns))

    def load_more(self, db: Sql, name: str, columns: Sequence[str], query: str) -> None:
        """Add to the SQL table `name` the articles whose `row_id` the query gives."""
        tables = self.fetch(db.sql(query).to_arrow_table()["row_id"], columns)
        load_rows(db, "fetched", tables, self.schema(columns))
        db.execute(f"INSERT INTO {name} FROM fetched")


def _as_table(found: dict[str, pa.ChunkedArray], row_ids: Integers, schema: pa.Schema) -> pa.Table:
    return conformed(pa.table(found | {"row_id": row_ids}), schema)
