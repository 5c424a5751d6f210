"""The batches of one training: the loader's, or the same text in another tokenizer's ids."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from newsmill.transforms.base.batches import pack
from newsmill.transforms.corpus.documents import read_rows
from newsmill.transforms.tools.loader.batches import PADDING, Loader
from newsmill.transforms.tools.loader.choice import Array
from newsmill.transforms.tools.loader.runs import taken
from newsmill.transforms.tools.loader.stream import Stream
from newsmill.transforms.tools.trial.presets import Preset
from newsmill.transforms.tools.trial.variants import Variant

# The batches whose rows `mixed` deals out anew.
_MIXED_AT_ONCE = 256


class Batches(NamedTuple):
    """Pairs of inputs and targets, with `tokens` targets in all."""

    pairs: Iterable[Sequence[Any]]
    steps: int
    tokens: int


def batches_of(variant: Variant, preset: Preset, seed: int) -> Batches:
    """The first `preset.tokens` stored tokens of the seed's shuffle. The shards are not hashed."""
    if variant.has_ids:
        loader = Loader(
            variant.corpus.root,
            version=variant.corpus.manifest.version,
            where=variant.where,
            seq_len=preset.seq_len,
            batch_size=preset.batch_size,
            max_tokens=preset.tokens,
            epochs=-(-preset.tokens // variant.stored_tokens),
            eos_id=variant.stored.eos_id,
            seed=seed,
            verify=False,
        )
        return Batches(loader, len(loader), preset.tokens)
    ids, size = encoded_again(variant, preset.tokens, seed), preset.batch_size * preset.seq_len
    return Batches(_cut(ids, preset, variant.encoding.eos_id), -(-len(ids) // size), len(ids))


def mixed(pairs: Iterable[Sequence[Any]]) -> Iterator[tuple[Array, Array]]:
    """The same rows, with those of each batch taken from far apart in the stream.

    A small batch of neighbouring rows is one document, and the last few would decide the score.
    """
    for some in pack(pairs, lambda pair: 1, _MIXED_AT_ONCE):
        inputs, targets = (np.concatenate([pair[at] for pair in some]) for at in (0, 1))
        for step in range(len(some)):
            yield inputs[step :: len(some)].copy(), targets[step :: len(some)].copy()


def encoded_again(variant: Variant, tokens: int, seed: int) -> Array:
    """The documents of the loader's first `tokens`, in its order, encoded from their texts.

    The last document is cut at the same share of its tokens as the loader cuts it.
    """
    root, tokenizer = variant.corpus.root, variant.corpus.manifest.tokenizer
    eos_id, dtype = variant.encoding.eos_id, np.min_scalar_type(variant.encoding.vocab_size - 1)
    stream = Stream(
        root, variant.chosen, tokenizer, eos_id=variant.stored.eos_id, seed=seed, verify=False
    )
    values, lengths, positions, stored_lengths = [], [], [], []
    for shard, rows, starts in stream.documents_before(tokens):
        positions.append(starts)
        for documents in read_rows(root, shard, rows, ["text", "n_tokens"]):
            ids = variant.encoding.encoder(documents["text"])
            own = ids.value_lengths().to_numpy()
            values.append(np.insert(ids.flatten().to_numpy().astype(dtype), own.cumsum(), eos_id))
            lengths.append(own + 1)
            stored_lengths.append(documents["n_tokens"].to_numpy() + 1)
    starts, sizes, stored_sizes = map(np.concatenate, (positions, lengths, stored_lengths))
    order = starts.argsort()
    ids = taken(np.concatenate(values), np.append(0, sizes.cumsum(dtype=np.int64)), order)
    last = order[-1]
    beyond = (starts[last] + stored_sizes[last] - tokens) * sizes[last] // stored_sizes[last]
    return ids[: len(ids) - beyond]


def _cut(ids: Array, preset: Preset, eos_id: int) -> Iterator[tuple[Array, Array]]:
    """Batches as the loader cuts and pads them."""
    shape = preset.batch_size, preset.seq_len
    for start in range(0, len(ids), size := shape[0] * shape[1]):
        inputs, targets = np.full(size, eos_id), np.full(size, PADDING)
        count = len(some := ids[start : start + size])
        inputs[0], inputs[1:count], targets[:count] = (
            ids[start - 1] if start else eos_id,
            some[:-1],
            some,
        )
        yield inputs.reshape(shape), targets.reshape(shape)
