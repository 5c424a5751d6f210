"""How often a model uses each piece on the sample, and how often across a word's edge."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import numpy.typing as npt
import pyarrow.compute as pc
from sentencepiece import SentencePieceProcessor

from newsmill.transforms.stages.tokenizer.recipes.counts import BARRIER
from newsmill.transforms.stages.tokenizer.recipes.segments import Segments

Numbers = npt.NDArray[np.float64]


class Passage:
    """A batch of clauses as one text, so that SentencePiece encodes it in one call."""

    def __init__(self, segments: Segments) -> None:
        clauses = pc.binary_join(segments.clauses, "")
        self._text = (BARRIER.join(clauses.to_pylist()) + BARRIER).encode()
        self._counts = segments.counts
        sizes = pc.binary_length(clauses).to_numpy() + 1
        self._clause_ends = np.cumsum(sizes)
        # Offsets are in bytes. A word lies one barrier further on for each clause before it.
        word_sizes = pc.binary_length(segments.clauses.values).to_numpy()
        word_ends = np.cumsum(word_sizes) + pc.list_parent_indices(segments.clauses).to_numpy()
        is_boundary = np.zeros(len(self._text) + 1, np.bool_)
        is_boundary[word_ends] = is_boundary[word_ends - word_sizes] = is_boundary[-1] = True
        self._boundaries = np.packbits(is_boundary)

    def usage(self, model: SentencePieceProcessor, sizes: npt.NDArray[np.int64]) -> Numbers:
        ids = model.Encode(self._text, return_type="numpy")
        edges = np.append(0, np.cumsum(sizes[ids]))
        tokens_a_clause = np.diff(np.searchsorted(edges, self._clause_ends), prepend=0)
        weights = np.repeat(self._counts, tokens_a_clause)
        is_boundary = np.unpackbits(self._boundaries)
        on_boundary = is_boundary[edges]
        inside = np.diff(np.cumsum(is_boundary, dtype=np.int32)[edges]) - on_boundary[1:]
        straddling = (inside > 0) & (on_boundary[:-1] & on_boundary[1:] == 0)
        return np.array(
            [
                np.bincount(ids, weights, len(sizes)),
                np.bincount(ids[straddling], weights[straddling], len(sizes)),
            ]
        )


def count_usage(
    model: SentencePieceProcessor, passages: Sequence[Passage], threads: int
) -> Numbers:
    """Count each id's uses (row 0), and those that straddle a word boundary (row 1).

    They are whole numbers, so any order sums alike.
    """
    pieces = model.IdToPiece(list(range(len(model))))
    sizes = np.array(
        [1 if model.IsByte(at) else len(each.encode()) for at, each in enumerate(pieces)]
    )
    with ThreadPoolExecutor(threads) as pool:
        return sum(
            pool.map(lambda each: each.usage(model, sizes), passages), np.zeros((2, len(sizes)))
        )
