"""The shuffled stream of documents, each followed by EOS, that batches and exports are cut from.

The shuffle has two levels. Each language's blocks are put in a random order across all of its
shards. A window takes the next blocks of every language, and shuffles their documents. Any window
can be made without those before it, so a position in the stream is all that resuming needs.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from newsmill.transforms.corpus.files import in_threads
from newsmill.transforms.corpus.manifest import Shard, Tokenizer
from newsmill.transforms.tools.loader.choice import Array, Chosen, seeded, tokens_with_eos
from newsmill.transforms.tools.loader.language import Language, Located
from newsmill.transforms.tools.loader.mapped import MappedShard
from newsmill.transforms.tools.loader.runs import taken

# Raise it with any change to the order, since a saved position would then mean other text.
ORDER_VERSION = 1
_WINDOW_TOKENS = 1 << 23
# Mapping a shard's pages costs more than copying from them, so a rank reads its small share of
# several windows at once.
_MOST_WINDOWS = 8


@dataclass(frozen=True)
class Window:
    """The documents that were read of the positions in `span`, in order and with EOS.

    `starts` are their positions in the stream, and `offsets` those in `ids`.
    """

    span: range
    ids: Array
    lengths: Array
    starts: Array
    offsets: Array


@dataclass(frozen=True)
class _Share:
    """The positions that one rank reads: `length` of every `stride`, as from `start`."""

    start: int = 0
    length: int = 1
    stride: int = 1

    def holds(self, start: int, length: int) -> bool:
        return self.length >= min(self.stride, (start - self.start) % self.stride + length)

    def meets(self, starts: Array, lengths: Array) -> Array:
        """Which of these stretches have a position in the share."""
        within = starts - self.start
        within -= within // self.stride * self.stride  # Several times as fast as `%`.
        return np.flatnonzero((within < self.length) | (within + lengths > self.stride))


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
        self._languages: dict[str, Language] = {}
        self._shards: list[MappedShard] = []
        for lang, own in _by_language(chosen).items():
            shards = [MappedShard(root, each, tokenizer) for each in own]
            if verify:
                list(in_threads(MappedShard.verify, {each.path: each for each in shards}.values()))
            self._languages[lang] = Language(own, shards, len(self._shards), seed)
            self._shards += shards
        self._epoch_tokens = sum(self._quotas.values())
        self._windows_an_epoch = -(-self._epoch_tokens // _WINDOW_TOKENS)
        self._seed = seed
        fits_16_bits = max(tokenizer.vocab_size, eos_id + 1) <= 2**16
        self._eos = np.array([eos_id], np.uint16 if fits_16_bits else np.uint32)
        self._latest: tuple[Window, _Share] | None = None

    def tokens_after(self, epochs: int) -> dict[str, int]:
        return self._positions(epochs * self._windows_an_epoch)

    def first_epoch(self) -> Iterator[Window]:
        return (self._read(number, _Share()) for number in range(self._windows_an_epoch))

    def documents_before(self, stop: int) -> Iterator[tuple[Shard, Array, Array]]:
        """The documents that start before `stop`: each shard's sorted rows, and their starts."""
        listed = (self._listed(n, _Share())[1] for n in range(self._number_at(stop - 1) + 1))
        shards, places, _, starts = map(np.concatenate, zip(*listed, strict=True))
        order = np.lexsort((places, shards))
        order = order[starts[order] < stop]
        cuts = shards[order].searchsorted(np.arange(1, len(self._shards)))
        for mapped, own in zip(self._shards, np.split(order, cuts), strict=True):
            if len(own):
                yield mapped.shard, mapped.rows_at(places[own]), starts[own]

    def read_into(self, out: Array, start: int, stride: int) -> None:
        """Fill `out` from position `start` on. The stream is taken to follow an EOS at -1.

        What reads of this length need at each `stride` positions from here is fetched with it.
        """
        asked = start, len(out), stride
        if start < 0:
            out[0], out, start = self._eos[0], out[1:], 0
        while len(out):
            latest = self._latest
            if not (latest and start in latest[0].span and latest[1].holds(start, len(out))):
                share = _Share(*asked)
                latest = self._latest = self._read(self._number_at(start), share), share
            window = latest[0]
            document = window.starts.searchsorted(start, "right") - 1
            offset = start + window.offsets.item(document) - window.starts.item(document)
            ids = window.ids[offset : offset + len(out)]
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

    def _read(self, first: int, share: _Share) -> Window:
        span, (shards, places, lengths, starts) = self._listed(first, share)
        ids, sizes = self._fetch(shards, places, lengths), lengths + 1
        return Window(span, ids, sizes, starts, sizes.cumsum(dtype=np.int64) - sizes)

    def _listed(self, first: int, share: _Share) -> tuple[range, list[Array]]:
        """The share's documents in the window `first`, and in later ones if the share is small."""
        count = min(max(round(share.stride / share.length), 1), _MOST_WINDOWS)
        edges = [self._positions(number) for number in range(first, first + count + 1)]
        bounds = [sum(edge.values()) for edge in edges]
        located = [
            language.locate([edge[lang] for edge in edges])
            for lang, language in self._languages.items()
        ]
        shuffled = [
            self._shuffled(first + at, bounds[at], documents, share)
            for at, documents in enumerate(zip(*located, strict=True))
        ]
        return range(bounds[0], bounds[-1]), [*map(np.concatenate, zip(*shuffled, strict=True))]

    def _shuffled(
        self, number: int, start: int, by_language: Sequence[Located], share: _Share
    ) -> tuple[Array, Array, Array, Array]:
        """Shuffle a window's documents. Returns those of the share, and their stream positions."""
        shards, places, lengths = map(np.concatenate, zip(*by_language, strict=True))
        order = seeded(self._seed, 0, number).permutation(len(lengths))
        sizes = lengths.take(order) + 1
        starts = sizes.cumsum(dtype=np.int64) - sizes + start
        wanted = share.meets(starts, sizes)
        order = order[wanted]
        return shards[order], places[order], lengths[order], starts[wanted]

    def _fetch(self, shards: Array, places: Array, lengths: Array) -> Array:
        """These documents' ids, each followed by EOS. One shard's pages are mapped at a time."""
        order = (shards << 40 | places).argsort()
        cuts = shards[order].searchsorted(np.arange(len(self._shards) + 1))
        places, sizes = places[order], lengths[order]
        offsets = np.append([0, 1], sizes.cumsum(dtype=np.int64) + 1)
        stored = np.empty(offsets[-1], self._eos.dtype)
        stored[:1] = self._eos
        for shard, (start, end) in zip(self._shards, pairwise(cuts.tolist()), strict=True):
            if start < end:
                ids = shard.read(places[start:end], sizes[start:end])
                stored[offsets[start + 1] : offsets[end + 1]] = ids
        # Item 0 is the EOS, and is taken after each document.
        items = np.zeros(2 * len(order), np.int64)
        items[2 * order] = np.arange(1, len(order) + 1)
        return taken(stored, offsets, items)
