"""One language's blocks as an endless series of passes, each in an order of its own."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from newsmill.transforms.tools.loader.choice import Array, Chosen, seeded, tokens_with_eos
from newsmill.transforms.tools.loader.mapped import MappedShard
from newsmill.transforms.tools.loader.runs import indices

# Blocks grow with a large language, so that their table does not.
_MOST_BLOCKS = 1 << 18
# A smaller block is slower to read, but a small language needs many to be dealt out evenly.
_FAST_BLOCK = 2048
_FEWEST_BLOCKS = 4096


class Located(NamedTuple):
    """Some documents: the number of each one's shard, its place there, and its length."""

    shards: Array
    places: Array
    lengths: Array


class Language:
    """One language's chosen documents, read by position in its endless series of shuffled passes.

    A position counts tokens from the start of the first pass, with an EOS for each document.
    `shards` are those of `chosen`, and are numbered from `first_shard`.
    """

    def __init__(
        self, chosen: Sequence[Chosen], shards: Sequence[MappedShard], first_shard: int, seed: int
    ) -> None:
        self._tokens = tokens_with_eos(chosen)
        size = max(
            self._tokens // _MOST_BLOCKS, min(_FAST_BLOCK, self._tokens // _FEWEST_BLOCKS), 1
        )
        self._shards, self._first_shard = shards, first_shard
        blocks = [shard.blocks(size) for shard in self._shards]
        self._blocks = np.concatenate(blocks)
        self._first_blocks = np.cumsum([0, *map(len, blocks)])
        self._key = seed, int.from_bytes(chosen[0].shard.lang.encode())
        self._latest: tuple[int, Array, Array] | None = None

    def boundary(self, position: int) -> int:
        """The first position from this one on at which a block starts."""
        number, within = divmod(position, self._tokens)
        _, starts = self._pass(number)
        return number * self._tokens + int(starts[starts.searchsorted(within)])

    def locate(self, edges: Sequence[int]) -> Iterator[Located]:
        """For each two neighbouring positions, the documents of the blocks that start between."""
        windows = [self._between(start, stop) for start, stop in pairwise(edges)]
        numbers = np.concatenate(windows)
        # Each shard's pages are mapped once for all windows.
        order = numbers.argsort()
        blocks = self._blocks.take(numbers[order])
        cuts = numbers[order].searchsorted(self._first_blocks).tolist()
        found = [
            shard.locate(blocks[start:end])
            for shard, (start, end) in zip(self._shards, pairwise(cuts), strict=True)
            if start < end
        ]
        nothing = np.empty(0, np.int32)
        places, lengths = map(np.concatenate, zip((nothing, nothing), *found, strict=True))
        firsts = np.empty_like(numbers)
        firsts[order] = blocks["documents"].cumsum() - blocks["documents"]
        for window in windows:
            counts = self._blocks["documents"][window]
            rows, firsts = indices(firsts[: len(window)], counts), firsts[len(window) :]
            shards = self._first_shard + self._first_blocks.searchsorted(window, "right") - 1
            yield Located(shards.repeat(counts), places.take(rows), lengths.take(rows))

    def _between(self, start: int, stop: int) -> Array:
        """The numbers of the blocks that start in this range, in rising order."""
        chosen = []
        for number in range(start // self._tokens, stop // self._tokens + 1):
            order, starts = self._pass(number)
            first, last = starts.searchsorted(np.array([start, stop]) - number * self._tokens)
            chosen.append(order[first:last])
        return np.sort(np.concatenate(chosen))

    def _pass(self, number: int) -> tuple[Array, Array]:
        """The order of the blocks, and where each starts, followed by the end of the pass."""
        latest = self._latest
        if latest is None or latest[0] != number:
            order = seeded(*self._key, number).permutation(len(self._blocks))
            sizes = (self._blocks["tokens"] + self._blocks["documents"])[order]
            latest = self._latest = number, order, np.append(0, sizes.cumsum(dtype=np.int64))
        return latest[1:]
