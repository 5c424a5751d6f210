"""The counted words of a sample, with the Japanese among them split by the analyser."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.stages.tokenizer.recipes.counts import Counts
from newsmill.transforms.stages.tokenizer.vocab import KANA, KANJI
from newsmill.transforms.stages.tokenizer.words import split_words

JAPANESE = f"[{KANJI}{KANA}]"

_CLAUSE = re.compile(f"{JAPANESE}{{2,}}")


@dataclass(frozen=True)
class Segments:
    """A batch of counted clauses, each as a list of words. Outside Japanese, that is one word."""

    clauses: pa.ListArray
    counts: npt.NDArray[np.int64]

    @property
    def word_counts(self) -> npt.NDArray[np.int64]:
        return np.repeat(self.counts, self.clauses.value_lengths().to_numpy())


def segment(words: Counts) -> Iterator[Segments]:
    for batch, counts in words.batches():
        spaced = pa.array([_CLAUSE.sub(_with_spaces, word) for word in batch], pa.string())
        yield Segments(pc.split_pattern(spaced, " "), counts)


def _with_spaces(clause: re.Match[str]) -> str:
    return " ".join(split_words(clause[0]))
