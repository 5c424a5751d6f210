"""The shuffled stream of documents, each followed by EOS, that batches and exports are cut from.

The shuffle has two levels. Each language's blocks are put in a random order across all of its
shards. A window takes the next blocks of every language, and shuffles their documents. Any window
can be made without those before it, so a position in the stream is all that resuming needs.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from newsmill.transforms.corpus.manifest import Tokenizer
from newsmill.transforms.tools.loader.choice import Array, Chosen, seeded, tokens_with_eos
from newsmill.transforms.tools.loader.language import Language

# Raise it with any change to the order, since a saved position would then mean other text.
ORDER_VERSION = 1
_WINDOW_TOKENS = 1 << 23


@dataclass(frozen=True)
class Window:
    """A stretch of the stream from position `start`. `lengths` are its documents', with EOS."""

    start: int
    ids: Array
    lengths: Array


def tokens_by_language(chosen: Sequence[Chosen]) -> dict[str, int]:
    return {lang: tokens_with_eos(own) for lang, own in _by_language(chosen).items()}


def _by_language(chosen: Sequence[Chosen]) -> dict[str, list[Chosen]]:
    langs = sorted({each.shard.lang for each in chosen})
    return {lang: [each for each in chosen if each.shard.lang == lang] for lang in langs}


class Stream:
    """The shuffled token stream of some documents, which can be read from any position.

    `quotas` are each language's tokens in an epoch; by default, all of them once.
    With `verify`, each shard is hashed first.
    """

    def __init__(
        self,
        root: str,
        chosen: Sequence[Chosen],
        tokenizer: Tokenizer,
        *,
        eos_id: int,
        seed: int,
        quotas: Mapping[str, int] | None = None,
        verify: bool = True,
    ) -> None:
        self._quotas = quotas or tokens_by_language(chosen)
        self._languages = {
            lang: Language(root, own, tokenizer, seed, verify)
            for lang, own in _by_language(chosen).items()
        }
        self._epoch_tokens = sum(self._quotas.values())
        self._windows_an_epoch = -(-self._epoch_tokens // _WINDOW_TOKENS)
        self._seed = seed
        fits_16_bits = max(tokenizer.vocab_size, eos_id + 1) <= 2**16
        self._eos = np.array([eos_id], np.uint16 if fits_16_bits else np.uint32)
        self._latest = Window(0, self._eos[:0], np.empty(0, np.int32))

    def tokens_after(self, epochs: int) -> dict[str, int]:
        return self._positions(epochs * self._windows_an_epoch)

    def first_epoch(self) -> Iterator[Window]:
        return map(self._window, range(self._windows_an_epoch))

    def read_into(self, out: Array, start: int) -> None:
        """Fill `out` from position `start` on. The stream is taken to follow an EOS at -1."""
        if start < 0:
            out[0], out, start = self._eos[0], out[1:], 0
        while len(out):
            window = self._latest
            if not 0 <= start - window.start < len(window.ids):
                window = self._latest = self._window(self._number_at(start))
            ids = window.ids[start - window.start :][: len(out)]
            out[: len(ids)] = ids
            out, start = out[len(ids) :], start + len(ids)

    def _number_at(self, position: int) -> int:
        # A window starts at its even share of the stream, or later by some part of a block.
        number = position * self._windows_an_epoch // self._epoch_tokens
        while self._start(number) > position:
            number -= 1
        while self._start(number + 1) <= position:
            number += 1
        return number

    def _start(self, number: int) -> int:
        return sum(self._positions(number).values())

    def _positions(self, number: int) -> dict[str, int]:
        """How far each language has got when a window starts."""
        return {
            lang: language.boundary(number * self._quotas[lang] // self._windows_an_epoch)
            for lang, language in self._languages.items()
        }

    def _window(self, number: int) -> Window:
        starts, stops = self._positions(number), self._positions(number + 1)
        ids, lengths = [self._eos], [np.ones(1, np.int32)]
        for lang, language in self._languages.items():
            for its_ids, its_lengths in language.read(starts[lang], stops[lang]):
                ids.append(its_ids)
                lengths.append(its_lengths)
        # Item 0 is the EOS, and is taken after each document.
        item_lengths = np.concatenate(lengths)
        documents = seeded(self._seed, 0, number).permutation(len(item_lengths) - 1) + 1
        items = np.stack([documents, np.zeros_like(documents)], axis=1).ravel()
        packed = _take(np.concatenate(ids), item_lengths, items)
        return Window(sum(starts.values()), packed, item_lengths[documents] + 1)


def _take(ids: Array, lengths: Array, items: Array) -> Array:
    """Join the chosen runs of `ids`. As binary strings, Arrow copies a run at a time."""
    offsets = np.append(0, lengths.cumsum(dtype=np.int64)) * ids.itemsize
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(ids)]
    runs = pa.Array.from_buffers(pa.large_binary(), len(lengths), buffers)
    # `pa.array` would import pandas, where it is installed.
    taken = runs.take(pa.Array.from_buffers(pa.int64(), len(items), [None, pa.py_buffer(items)]))
    return np.frombuffer(taken.buffers()[2], ids.dtype, int(lengths[items].sum()))
