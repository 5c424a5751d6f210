"""One language's blocks as an endless series of passes, each in an order of its own."""

from collections.abc import Iterator, Sequence

import numpy as np

from newsmill.transforms.corpus.files import in_threads
from newsmill.transforms.corpus.manifest import Tokenizer
from newsmill.transforms.tools.loader.choice import Array, Chosen, seeded, tokens_with_eos
from newsmill.transforms.tools.loader.mapped import MappedShard

# Blocks grow with a large language, so that their table does not.
_MOST_BLOCKS = 1 << 18
# A smaller block is slower to read, but a small language needs many to be dealt out evenly.
_FAST_BLOCK = 2048
_FEWEST_BLOCKS = 4096


class Language:
    """One language's chosen documents, read by position in its endless series of shuffled passes.

    A position counts tokens from the start of the first pass, with an EOS for each document.
    """

    def __init__(
        self, root: str, chosen: Sequence[Chosen], tokenizer: Tokenizer, seed: int, verify: bool
    ) -> None:
        self._tokens = tokens_with_eos(chosen)
        size = max(
            self._tokens // _MOST_BLOCKS, min(_FAST_BLOCK, self._tokens // _FEWEST_BLOCKS), 1
        )
        self._shards = [MappedShard(root, each, tokenizer) for each in chosen]
        if verify:
            distinct = {shard.path: shard for shard in self._shards}
            list(in_threads(MappedShard.verify, distinct.values()))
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

    def read(self, start: int, stop: int) -> Iterator[tuple[Array, Array]]:
        """Ids and document lengths of the blocks that start in this range, shard by shard."""
        chosen = []
        for number in range(start // self._tokens, stop // self._tokens + 1):
            order, starts = self._pass(number)
            first, last = starts.searchsorted(np.array([start, stop]) - number * self._tokens)
            chosen.append(order[first:last])
        numbers = np.sort(np.concatenate(chosen))
        by_shard = np.split(self._blocks[numbers], numbers.searchsorted(self._first_blocks[1:-1]))
        for shard, blocks in zip(self._shards, by_shard, strict=True):
            if len(blocks):
                yield shard.read(blocks)

    def _pass(self, number: int) -> tuple[Array, Array]:
        """The order of the blocks, and where each starts, followed by the end of the pass."""
        latest = self._latest
        if latest is None or latest[0] != number:
            order = seeded(*self._key, number).permutation(len(self._blocks))
            sizes = (self._blocks["tokens"] + self._blocks["documents"])[order]
            latest = self._latest = number, order, np.append(0, sizes.cumsum(dtype=np.int64))
        return latest[1:]
