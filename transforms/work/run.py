"""What every stage is given beside its inputs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import pyarrow as pa
from duckdb import DuckDBPyRelation

from newsmill.transforms.corpus.change import Change
from newsmill.transforms.corpus.manifest import File
from newsmill.transforms.corpus.tables import Table
from newsmill.transforms.settings import Settings
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.partitions import Routed
from newsmill.transforms.work.slices import SliceUnits, by_unit, write_groups, write_slices
from newsmill.transforms.work.spending import Spends
from newsmill.transforms.work.sql import Sql, open_sql
from newsmill.transforms.work.staging import CorpusFolder
from newsmill.transforms.work.tables import WorkTable
from newsmill.transforms.work.units import Unit

if TYPE_CHECKING:
    from newsmill.transforms.work.pipelines import Shuffle

T = TypeVar("T")


class Executor(Protocol):
    """Runs work on some Beam runner. It skips the units that an interrupted run has finished."""

    @property
    def n_workers(self) -> int: ...

    def within(self, work: WorkFolder) -> "Executor":
        """The same workers, with their checkpoints in another folder."""

    def for_each(
        self,
        name: str,
        function: Callable[..., Any],
        units: Sequence[Unit],
        result: type[T],
        spends: Spends | None = None,
    ) -> list[T]:
        """Call `function(number, reference)` for each unit. Returns the results by number.

        The files that it `spends` are deleted on the way.
        """

    def shuffle(self, transform: "Shuffle") -> None:
        """Run the transform of a pass."""

    def in_a_process(self, name: str, job: Callable[[], T], result: type[T]) -> T:
        """Call `job` in a process of its own, so its memory comes back and Ctrl-C can end it."""

    def remove_meanwhile(self, folder: str) -> None:
        """Delete a folder in the background."""

    def stop(self) -> None:
        """End the workers, and wait for what is being deleted."""


@dataclass(frozen=True)
class Run:
    """One run, as its stages see it in the driver."""

    change: Change
    folder: CorpusFolder
    executor: Executor
    started: datetime = field(default_factory=partial(datetime.now, UTC))
    seconds: dict[str, float] = field(default_factory=dict)
    # The files that the stages have added to the corpus's tables, by table.
    added: dict[str, File] = field(default_factory=dict)
    # For the summary and the run's record.
    warnings: list[str] = field(default_factory=list)
    _names: set[str] = field(default_factory=set)

    @property
    def settings(self) -> Settings:
        return self.change.settings

    def sql(self) -> AbstractContextManager[Sql]:
        return open_sql(self.folder.work.spill, self.executor.n_workers)

    def new_table(self, name: str, schema: pa.Schema) -> WorkTable:
        """A work table for a stage to fill and return. No other stage needs to know its name."""
        return WorkTable(self.new_folder(name), schema)

    def new_units(self, name: str, routed: Routed) -> SliceUnits:
        """Store rows as the input of a step, with a unit for each number in `routed.units`."""
        return write_slices(f"{self.new_folder(name)}/units", *routed)

    def listed_units(self, name: str, groups: Iterable[tuple[int, pa.Table]]) -> SliceUnits:
        """Like `new_units`, a unit at a time, for more rows than memory holds."""
        return write_groups(f"{self.new_folder(name)}/units", groups)

    def queried_units(self, name: str, rows: DuckDBPyRelation) -> SliceUnits:
        """Like `listed_units`, for rows that are ordered by their column `unit`."""
        return self.listed_units(name, by_unit(rows.to_arrow_reader(100_000)))

    def new_folder(self, name: str) -> str:
        assert name not in self._names, f"two stages call their work {name!r}"
        self._names.add(name)
        return self.folder.work.folder(name)

    def add_rows(self, table: Table, rows: DuckDBPyRelation) -> None:
        """Write this run's file of one of the corpus's tables. A later run writes no empty one."""
        self.add_tables(table, map(pa.table, rows.to_arrow_reader(100_000)))

    def add_tables(self, table: Table, tables: Iterable[pa.Table]) -> None:
        """Like `add_rows`, with a row group for each table."""
        assert table.name not in self.added, f"two stages write {table.name}"
        run, filled = self.change.run, filter(len, tables)
        if (first := list(islice(filled, 1))) or not self.change.extended:
            rows = (
                each.append_column("run", pa.repeat(run, len(each)))
                for each in chain(first, filled)
            )
            path = f"{table.name}/{run:05}.parquet"
            self.added[table.name] = self.folder.write_parquet(path, table.schema, rows)

    def rows_added(self, table: Table, columns: list[str]) -> Iterator[pa.Table]:
        """What an earlier stage has given to `add_rows`."""
        if table.name in self.added:
            yield from self.folder.read_parquet(self.added[table.name], columns)
