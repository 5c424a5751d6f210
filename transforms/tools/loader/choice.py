"""Which documents of each shard are used, and how often: `where`, `repeat` and a budget."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.corpus.documents import checked_condition, document_columns, read_columns
from newsmill.transforms.corpus.manifest import Manifest, Shard
from newsmill.transforms.corpus.schemas import DOCUMENTS
from newsmill.transforms.errors import InputError

if TYPE_CHECKING:
    from newsmill.transforms.base.conditions import Condition

Array = npt.NDArray[Any]

MOST_REPEATS = 32

_SIZES = ("n_chars", "n_tokens")


def seeded(*key: int) -> np.random.RandomState:
    """A seeded random generator. Unlike `Generator`, it draws alike in every version of NumPy."""
    return np.random.RandomState(np.random.PCG64(list(key)))


@dataclass(frozen=True)
class Chosen:
    """Some documents of a shard, each once: those in `rows`, or all if that is None."""

    shard: Shard
    rows: Array | None
    n_chars: int
    n_tokens: int

    @classmethod
    def all_of(cls, shard: Shard) -> Self:
        return cls(shard, None, shard.n_chars, shard.n_tokens)

    @classmethod
    def some_of(cls, shard: Shard, rows: Array, sizes: pa.Table) -> Self:
        """`sizes` has `n_chars` and `n_tokens` for the whole shard."""
        if len(rows) == shard.n_documents:
            return cls.all_of(shard)
        chars, tokens = (int(sizes[name].to_numpy()[rows].sum()) for name in _SIZES)
        return cls(shard, rows.astype(np.int32), chars, tokens)

    @property
    def n_documents(self) -> int:
        return self.shard.n_documents if self.rows is None else len(self.rows)

    def listed_rows(self) -> Array:
        return np.arange(self.shard.n_documents) if self.rows is None else self.rows


def tokens_with_eos(chosen: Iterable[Chosen]) -> int:
    return sum(each.n_tokens + each.n_documents for each in chosen)


@dataclass(frozen=True)
class Choice:
    """The checked conditions. A document comes as often as the product of its `repeats` says."""

    root: str
    columns: pa.Schema
    where: "Condition | None"
    repeats: tuple[tuple["Condition", float], ...]

    @classmethod
    def checked(
        cls, root: str, manifest: Manifest, where: str | None, repeat: Mapping[str, float] | None
    ) -> Self:
        _check_repeat(repeat := {} if repeat is None else repeat)
        repeats = tuple(
            (checked_condition(root, manifest, text, "A key of repeat"), float(repeat[text]))
            for text in sorted(repeat)
        )
        chosen = None if where is None else checked_condition(root, manifest, where, "where")
        return cls(root, document_columns(manifest), chosen, repeats)

    def of(self, shards: Iterable[Shard], seed: int) -> list[Chosen]:
        """What is chosen of these shards. One is listed again for each repeat of its documents."""
        if not self.where and not self.repeats:
            return list(map(Chosen.all_of, shards))
        return [each for shard in shards for each in self._of_shard(shard, seed)]

    def _of_shard(self, shard: Shard, seed: int) -> Iterator[Chosen]:
        factors = [(self.where, 0.0, 1.0)] if self.where else []
        factors += [(condition, 1.0, times) for condition, times in self.repeats]
        names = {*_SIZES, *(name for condition, *_ in factors for name in condition.columns)}
        sizes, weights = [], []
        for rows in read_columns(self.root, shard, self.columns, names):
            sizes.append(rows.select(_SIZES))
            each = [np.where(test.holds(rows), yes, no) for test, no, yes in factors]
            weights.append(np.prod(each, axis=0))
        # A fraction is the chance of coming once more.
        times = (np.concatenate(weights) + _lots(shard, seed, 1)).astype(np.int64)
        if times.max() > MOST_REPEATS:
            raise InputError(f"repeat would give some documents more than {MOST_REPEATS} times.")
        for turn in range(times.max()):
            yield Chosen.some_of(shard, np.flatnonzero(times > turn), pa.concat_tables(sizes))


def within_budget(root: str, chosen: Sequence[Chosen], budget: int, seed: int) -> list[Chosen]:
    """A random part of the chosen documents, which with their EOS have at most `budget` tokens."""
    if tokens_with_eos(chosen) <= budget:
        return list(chosen)

    def sizes_of(each: Chosen) -> pa.Table:
        return pa.concat_tables(read_columns(root, each.shard, DOCUMENTS, _SIZES))

    lots = [_lots(each.shard, seed, 2, at)[each.listed_rows()] for at, each in enumerate(chosen)]
    tokens = [sizes_of(each)["n_tokens"].to_numpy()[each.listed_rows()] + 1 for each in chosen]
    order = np.argsort(every := np.concatenate(lots))
    bound = every[order[np.concatenate(tokens)[order].cumsum().searchsorted(budget, "right")]]
    return [
        Chosen.some_of(each.shard, rows, sizes_of(each))
        for each, drawn in zip(chosen, lots, strict=True)
        if len(rows := each.listed_rows()[drawn < bound])
    ]


def digest(chosen: Iterable[Chosen]) -> str:
    """A hash of which rows are chosen."""
    hashed = hashlib.sha256()
    for each in chosen:
        hashed.update(each.shard.ids.sha256.encode() + each.listed_rows().astype("<i4").tobytes())
    return hashed.hexdigest()[:32]


def _lots(shard: Shard, *key: int) -> Array:
    """A random number below 1 for each document."""
    return seeded(*key, int(shard.ids.sha256[:16], 16)).random_sample(shard.n_documents)


def _check_repeat(repeat: object) -> None:
    example = 'such as {"NOT is_cut": 2}'
    if not isinstance(repeat, Mapping) or not all(isinstance(key, str) for key in repeat):
        raise InputError(f"repeat must be a dictionary from conditions to numbers, {example}.")
    for times in repeat.values():
        is_number = isinstance(times, int | float | np.number) and not math.isnan(times)
        if not (is_number and 0 <= times <= MOST_REPEATS):
            raise InputError(f"repeat takes numbers from 0 to {MOST_REPEATS}, not {times!r}.")
