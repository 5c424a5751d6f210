"""Which models have the fast path, and taking it for a batch of texts."""

import math
from dataclasses import dataclass

import pyarrow as pa

from newsmill.transforms.stages.tokenizer.fast_path.bpe import merges
from newsmill.transforms.stages.tokenizer.fast_path.joins import Joins, joins_of
from newsmill.transforms.stages.tokenizer.fast_path.symbols import (
    Alphabet,
    Symbols,
    alphabet_of,
    symbols_of,
)
from newsmill.transforms.stages.tokenizer.fast_path.unigram import sums_exactly, trie
from newsmill.transforms.stages.tokenizer.fast_path.words import ids_of, no_known_words
from newsmill.transforms.stages.tokenizer.model_file import ModelType, PieceType, parse_model


@dataclass(frozen=True)
class FastEncoder:
    """An encoder that caches the ids of words in `known`, and so is for one thread only."""

    alphabet: Alphabet
    joins: Joins
    is_bpe: bool
    known: Symbols

    @classmethod
    def of(cls, stored: bytes) -> "FastEncoder | None":
        """The encoder for a stored model, or None if the model uses a feature that this lacks."""
        model = parse_model(stored)
        if (
            model.trainer.model_type not in (ModelType.BPE, ModelType.UNIGRAM)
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
        is_bpe = model.trainer.model_type == ModelType.BPE
        if not (is_bpe or sums_exactly(pieces)):
            return None
        ids = {text: n for n, (text, kind, _) in enumerate(pieces) if kind == PieceType.ORDINARY}
        joins = joins_of(pieces, ids, merges(ids) if is_bpe else trie(ids, len(pieces)))
        return cls(alphabet_of(model, pieces), joins, is_bpe, no_known_words())

    @property
    def vocab_size(self) -> int:
        return len(self.joins.scores)

    def encode(self, texts: pa.Array) -> pa.ListArray:
        """Each text's ids, or null for a text that is left to SentencePiece."""
        symbols, bounds, left = symbols_of(self.alphabet, texts)
        ids, ends = ids_of(self.joins, self.is_bpe, self.known, symbols, bounds, left)
        return pa.ListArray.from_arrays(pa.array(ends, pa.int32()), ids, mask=pa.array(left))
