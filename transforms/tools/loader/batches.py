"""Cutting the stream into each rank's batches."""

import operator
import os
import warnings
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import read_manifest
from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.loader.choice import Choice, digest
from newsmill.transforms.tools.loader.mix import epoch_quotas, stray_languages
from newsmill.transforms.tools.loader.selection import end_of_document, select_shards
from newsmill.transforms.tools.loader.state import (
    State,
    check_same_stream,
    fingerprint,
    parse_state,
)
from newsmill.transforms.tools.loader.stream import ORDER_VERSION, Stream, tokens_by_language

# What PyTorch's cross entropy ignores by default.
PADDING = -100


class Batch(NamedTuple):
    """One training batch. `targets` are the tokens after `inputs`; `state` resumes after it."""

    inputs: npt.NDArray[np.int64]
    targets: npt.NDArray[np.int64]
    state: dict[str, Any]


class Loader:
    """One rank's batches of shuffled documents, each document followed by EOS.

    Over all ranks, every token of every epoch is a target exactly once, and all ranks get the same
    number of batches. The end is padded, with -100 in `targets`. `loader[step]` gives any batch,
    which is how workers share them; it is fast for steps in rising order.

    `where` is an SQL condition on the columns of `documents`, and `repeat` gives the documents that
    meet some conditions more often or less. A `state` brings its own. The stream ends after
    `max_tokens`, over all ranks.

    Opening hashes each shard once, unless `verify` is false.
    """

    def __init__(
        self,
        corpus: str | os.PathLike[str],
        *,
        seq_len: int,
        batch_size: int,
        split: str = "train",
        langs: Collection[str] | None = None,
        where: str | None = None,
        repeat: Mapping[str, float] | None = None,
        weights: Mapping[str, float] | None = None,
        temperature: float = 1.0,
        epochs: int = 1,
        max_tokens: int | None = None,
        seed: int = 0,
        rank: int = 0,
        world_size: int = 1,
        eos_id: int | None = None,
        version: int | None = None,
        state: Mapping[str, Any] | None = None,
        verify: bool = True,
    ) -> None:
        self._shape = _checked_int("batch_size", batch_size, 1), _checked_int("seq_len", seq_len, 1)
        self._rank = _checked_int("rank", rank, 0)
        self._world_size = _checked_int("world_size", world_size, 1)
        epochs, seed = _checked_int("epochs", epochs, 1), _checked_int("seed", seed, 0)
        if rank >= world_size:
            raise InputError(f"rank must be below world_size, which is {world_size}, not {rank}.")
        saved = None if state is None else parse_state(state)
        if storage.is_remote(root := storage.absolute(corpus)):
            raise InputError(
                f"The loader maps shards into memory, so it needs {root} on a disk. "
                f"Copy it, as with: aws s3 sync {root} corpus"
            )
        manifest = read_manifest(root, saved.version if saved and version is None else version)
        shards = select_shards(manifest, split, langs)
        if saved:
            where = saved.where if where is None else where
            repeat = saved.repeat if repeat is None else repeat
        chosen = Choice.checked(root, manifest, where, repeat).of(shards, seed)
        self._stored = tokens_by_language(chosen)
        if lacking := sorted({s.lang for s in shards} - self._stored.keys()) * bool(langs):
            raise InputError(f"where and repeat leave no document of {lacking}, which langs names.")
        if not chosen:
            raise InputError(f"No document of {split} is chosen by {where or repeat!r}.")
        named: Collection[str] = weights or ([] if langs is None else self._stored)
        strays = saved.strays if saved else stray_languages(self._stored, named)

        self.version = manifest.version
        chosen_eos = None if eos_id is None else _checked_int("eos_id", eos_id, 0)
        self.eos_id = end_of_document(root, manifest, chosen_eos, "eos_id")
        self.vocab_size = max(manifest.tokenizer.vocab_size, self.eos_id + 1)
        current = State(
            order=ORDER_VERSION,
            version=self.version,
            shards=fingerprint([each.shard for each in chosen]),
            split=split,
            langs=list(self._stored),
            seed=seed,
            weights=None if weights is None else dict(weights),
            temperature=temperature,
            strays=strays,
            where=where,
            repeat=dict(repeat) if repeat else None,
            chosen=digest(chosen) if where or repeat else None,
            eos_id=self.eos_id,
            position=saved.position if saved else 0,
        )
        if saved:
            removals = read_manifest(root).removals
            purges = [each for each in removals if each.purged and each.number > saved.version]
            check_same_stream(saved, current, purges)
        self._state = current.model_dump()

        mixed = {lang: count for lang, count in self._stored.items() if lang not in strays}
        quotas = self._stored | epoch_quotas(mixed, weights, temperature)
        self._open = partial(
            Stream, root, chosen, manifest.tokenizer, eos_id=self.eos_id, seed=seed, quotas=quotas
        )
        self._stream = self._open(verify=verify)
        self.tokens = _within(self._stream.tokens_after(epochs), max_tokens)
        self.repeats = {lang: self.tokens[lang] / count for lang, count in self._stored.items()}
        self._start, self._end = current.position, sum(self.tokens.values())
        self._step_tokens = self._shape[0] * self._shape[1] * self._world_size
        if self._start > self._end:
            limit = f"max_tokens={max_tokens} or " * bool(max_tokens) + f"epochs={epochs}"
            raise InputError(f"The state lies beyond {limit}. Raise epochs, or any budget.")
        if 0 < self._end - self._start < world_size:
            raise InputError(f"There are fewer tokens left than the {world_size} ranks.")

    def __len__(self) -> int:
        return -(-(self._end - self._start) // self._step_tokens)

    def __iter__(self) -> Iterator[Batch]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, step: int) -> Batch:
        step = range(len(self))[operator.index(step)]
        start, stop = self._position(step), self._position(step + 1)
        first = start + (stop - start) * self._rank // self._world_size
        count = start + (stop - start) * (self._rank + 1) // self._world_size - first
        size = self._shape[0] * self._shape[1]
        inputs, targets = np.empty(size + 1, np.int64), np.empty(size, np.int64)
        self._stream.read_into(inputs[: count + 1], first - 1, self._step_tokens)
        targets[:count] = inputs[1 : count + 1]
        inputs[count:], targets[count:] = self.eos_id, PADDING
        state = self._state | {"position": stop}
        return Batch(inputs[:size].reshape(self._shape), targets.reshape(self._shape), state)

    def _position(self, step: int) -> int:
        if step == len(self):
            return self._end
        # The last step keeps a token for each rank: the mean loss over padding alone is NaN.
        return min(self._start + step * self._step_tokens, self._end - self._world_size)

    def __repr__(self) -> str:
        padding = len(self) * self._step_tokens - (self._end - self._start)
        head = (
            f"{self._state['split']} of version {self.version}: {len(self):,} batches of "
            f"{self._shape[0]} x {self._shape[1]} a rank, with {padding:,} tokens of padding in all"
        )
        languages = (
            f"  {lang}: {count:,} tokens, {count / self._end:.1%} of the mix, "
            f"each document {self.repeats[lang]:.2f} times"
            for lang, count in self.tokens.items()
        )
        return "\n".join([head, *languages])

    def __getstate__(self) -> dict[str, Any]:
        """Pickle without the stream: a spawned worker maps the checked shards itself."""
        return self.__dict__ | {"_stream": None}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)
        self._stream = self._open(verify=False)


def _within(tokens: dict[str, int], budget: int | None) -> dict[str, int]:
    """Each language's share of the budget, as the mix is the same throughout the stream."""
    if budget is None:
        return tokens
    budget, total = _checked_int("max_tokens", budget, 1), sum(tokens.values())
    if budget > total:
        warnings.warn(
            f"max_tokens is {budget:,}, but there are only {total:,}. Raise epochs for more.",
            stacklevel=3,
        )
        return tokens
    ends = [end * budget // total for end in accumulate(tokens.values(), initial=0)]
    return {lang: end - start for lang, (start, end) in zip(tokens, pairwise(ends), strict=True)}


def _checked_int(name: str, value: Any, least: int) -> int:
    if not isinstance(value, int | np.integer) or value < least:
        raise InputError(f"{name} must be a whole number of {least} or more, not {value!r}.")
    return int(value)
