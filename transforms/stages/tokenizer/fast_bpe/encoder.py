"""Which models have the fast path, and taking it for a batch of texts."""

import math
from dataclasses import dataclass

import pyarrow as pa

from newsmill.transforms.stages.tokenizer.fast_bpe.merges import Merges, merges_of
from newsmill.transforms.stages.tokenizer.fast_bpe.symbols import (
    Alphabet,
    Symbols,
    alphabet_of,
    symbols_of,
)
from newsmill.transforms.stages.tokenizer.fast_bpe.words import ids_of, no_known_words
from newsmill.transforms.stages.tokenizer.model_file import ModelType, PieceType, parse_model


@dataclass(frozen=True)
class FastBpe:
    """A BPE encoder that caches the ids of words in `known`, and so is for one thread only."""

    alphabet: Alphabet
    merges: Merges
    known: Symbols

    @classmethod
    def of(cls, stored: bytes) -> "FastBpe | None":
        """The encoder for a stored model, or None if the model uses a feature that this lacks."""
        model = parse_model(stored)
        if (
            model.trainer.model_type != ModelType.BPE
            or model.trainer.treat_whitespace_as_suffix
            or not model.normalizer.escape_whitespaces
        ):
            return None
        pieces = [(each.piece, each.type, each.score) for each in model.pieces]
        for text, kind, score in pieces:
            # Protobuf gives bytes for a piece that is not UTF-8.
            if not isinstance(text, str) or " " in text:
                return None
            if kind == PieceType.UNUSED or not math.isfinite(score):
                return None
        return cls(alphabet_of(model, pieces), merges_of(pieces), no_known_words())

    def encode(self, texts: pa.Array) -> pa.ListArray:
        """Each text's ids, or null for a text that is left to SentencePiece."""
        symbols, bounds, left = symbols_of(self.alphabet, texts)
        ids, ends = ids_of(self.merges, self.known, symbols, bounds, left)
        return pa.ListArray.from_arrays(pa.array(ends, pa.int32()), ids, mask=pa.array(left))
