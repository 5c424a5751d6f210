"""Shrinking a pool of pieces to those that save most tokens and straddle least.

The result is a unigram model whose scores are costs rather than probabilities. A token costs 1, so
the encoder looks for the fewest; it costs more the more often it straddles, and rarity breaks ties.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sentencepiece import SentencePieceProcessor

from newsmill.transforms.stages.tokenizer.model_file import ModelType, Trained
from newsmill.transforms.stages.tokenizer.recipes.segments import JAPANESE
from newsmill.transforms.stages.tokenizer.recipes.usage import Numbers, Passage, count_usage

# In tokens. Tuned on val articles, against the analyser's words.
_COST_OF_RARITY = 0.03
_COST_OF_STRADDLING = 1.0
_LOSS_FOR_STRADDLING = 2.0
# Keeping to words costs Japanese some length. It is paid back from what all languages gain.
_WEIGHT_OF_JAPANESE = 1.2
# A word seen once or twice says little about new text, where the pieces that it hides are needed.
_USES_BY_CHANCE = 2
_TRUST_IN_GUESS = 0.03
# Brings the scores into the range of a usual unigram model's, which sampling relies on.
_SCORE_A_TOKEN = -8

# Pieces stand in for each other, so they go in rounds. Each leaves this share of the surplus.
_SURPLUS_KEPT = 0.4
_LAST_SURPLUS = 0.05


class Pool:
    def __init__(self, trained: Trained, guessed_uses: dict[str, float]) -> None:
        self._trained = trained
        self._pieces = list(guessed_uses)
        self._uses = self._guessed = np.array(list(guessed_uses.values()))
        # Uses and straddles of all rounds: a piece that its cost has tamed must not be forgiven.
        self._history = np.zeros((2, len(self._pieces)))

    def __len__(self) -> int:
        return self._trained.specials + len(self._pieces)

    def model(self) -> bytes:
        scores = (self._costs() * _SCORE_A_TOKEN).tolist()
        ranked = sorted(zip(self._pieces, scores, strict=True), key=lambda each: -each[1])
        return self._trained.with_pieces(ModelType.UNIGRAM, ranked)

    def shrink_to(self, size: int, passages: Sequence[Passage], threads: int) -> None:
        while True:
            surplus = len(self) - size
            left = int(surplus * _SURPLUS_KEPT) if surplus > size * _LAST_SURPLUS else 0
            self._drop_worst(surplus - left, passages, threads)
            if not left:
                return

    def _drop_worst(self, count: int, passages: Sequence[Passage], threads: int) -> None:
        costs = self._costs()
        model = SentencePieceProcessor(model_proto=self.model())
        usage = count_usage(model, passages, threads)[:, model.PieceToId(self._pieces)]
        uses, straddles = usage
        pieces = pa.array(self._pieces)
        # A tenth more, as the next best spelling is also the likelier to straddle.
        expected = np.maximum(uses - _USES_BY_CHANCE, 0) + _TRUST_IN_GUESS * self._guessed
        saved = expected * (_tokens_without(self._pieces, costs) - 0.9)
        saved[pc.match_substring_regex(pieces, JAPANESE).to_numpy(False)] *= _WEIGHT_OF_JAPANESE
        worth = saved - _LOSS_FOR_STRADDLING * straddles
        worth[pc.utf8_length(pieces).to_numpy() == 1] = np.inf
        kept = np.sort(np.argsort(-worth, kind="stable")[: len(pieces) - count])
        self._pieces = pieces.take(kept).to_pylist()
        self._guessed = self._guessed[kept]
        self._uses, self._history = uses[kept], (self._history + usage)[:, kept]

    def _costs(self) -> Numbers:
        uses, straddles = self._history
        rarity = np.log((self._uses.sum() + 1) / (self._uses + 1))
        # A few imagined good uses keep one mishap from condemning a rare piece.
        costs: Numbers = 1 + _COST_OF_RARITY * rarity + _COST_OF_STRADDLING * straddles / (uses + 5)
        return costs


def _tokens_without(pieces: list[str], costs: Numbers) -> Numbers:
    """For each piece, the length of its cheapest spelling in other pieces."""
    cost_of = dict(zip(pieces, costs.tolist(), strict=True))

    @cache
    def cheapest_split(text: str) -> tuple[float, int]:
        best = (np.inf, 0)
        for cut in range(1, len(text)):
            if (head := cost_of.get(text[:cut])) is not None:
                rest = text[cut:]
                cost, tokens = (cost_of[rest], 1) if rest in cost_of else cheapest_split(rest)
                best = min(best, (head + cost, tokens + 1))
        return best

    lengths = np.array([cheapest_split(piece)[1] for piece in pieces], np.float64)
    cheapest_split.cache_clear()
    return lengths
