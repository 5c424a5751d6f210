"""The verdict `benchmark`, for the articles of `train` that hold most of an item."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import columns_of, flags, replaced, whole
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.corpus.schemas import ITEMS
from newsmill.transforms.stages.benchmarks.search import ItemIndex
from newsmill.transforms.stages.benchmarks.wanted import Wanted
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.tables import WorkTable

_QUOTED_CHARACTERS = 300
_NAMED_ITEMS = ITEMS.append(pa.field("name", pa.string()))
_ARRAYS = pa.schema(dict.fromkeys(ItemIndex._fields, pa.large_binary()))


@dataclass(frozen=True)
class Screen:
    """The items of some benchmarks, and the index that finds them."""

    items: pa.Table
    index: ItemIndex

    @classmethod
    def of(cls, benchmarks: Sequence[Wanted]) -> Self | None:
        if not benchmarks:
            return None
        items = pa.concat_tables(
            each.items.append_column("name", pa.repeat(each.name, len(each.items)))
            for each in benchmarks
        )
        return cls(items, ItemIndex.of(whole(items["text"])))

    def judged(self, articles: pa.Table) -> pa.Table:
        """The articles with `reason`, `detail` and `evidence`. An earlier verdict stands."""
        columns = dict.fromkeys(("reason", "detail", "evidence"), pa.nulls(len(articles), "str"))
        columns |= columns_of(articles)
        where = flags(pc.equal(columns["split"], "train")) & flags(columns["reason"].is_null())
        numbers, shares = self.index.find(columns["text"].filter(where))
        where[where] = is_found = numbers >= 0
        items = [self.items.slice(number, 1).to_pylist()[0] for number in numbers[is_found]]
        verdict = {
            "reason": [Reason.BENCHMARK.value] * len(items),
            "detail": [item["name"] for item in items],
            "evidence": list(map(_evidence, items, shares[is_found])),
        }
        return pa.table(columns | {k: replaced(columns[k], where, v) for k, v in verdict.items()})


@dataclass(frozen=True)
class SharedScreen:
    """A screen in the work folder, which all workers map into memory."""

    items: WorkTable
    arrays: WorkTable
    types: tuple[str, ...]

    @classmethod
    def of(cls, run: Run, benchmarks: Sequence[Wanted]) -> Self | None:
        if not (screen := Screen.of(benchmarks)):
            return None
        items = run.new_table("benchmark items", _NAMED_ITEMS)
        items.write(0, screen.items)
        arrays = run.new_table("benchmark index", _ARRAYS)
        arrays.write(0, pa.table([[each.data.cast("B")] for each in screen.index], schema=_ARRAYS))
        return cls(items, arrays, tuple(each.dtype.str for each in screen.index))

    def read(self) -> Screen:
        buffers = (column[0].as_buffer() for column in self.arrays.read(0).columns)
        return Screen(self.items.read(0), ItemIndex(*map(np.frombuffer, buffers, self.types)))


def _evidence(item: dict[str, str], share: float) -> str:
    where = f"{item['name']}, {posixpath.basename(item['file'])}, {item['place']}"
    return f"{share:.0%} of {where}: {item['text'][:_QUOTED_CHARACTERS]}"
