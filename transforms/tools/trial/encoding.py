"""The tokenizer of a variant: a corpus's own, a stored candidate, or a file."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from sentencepiece import SentencePieceProcessor

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.comparison import read_comparison
from newsmill.transforms.corpus.files import checked_path
from newsmill.transforms.corpus.named import NamedCorpus, names_corpus
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.tokenizer.candidates import read_given_model
from newsmill.transforms.stages.tokenizer.encode import Encoder
from newsmill.transforms.stages.tokenizer.model_file import parse_model
from newsmill.transforms.tools.loader.choice import Array


@dataclass(frozen=True)
class Encoding:
    """A SentencePiece model. One without an EOS gets the id after its pieces for it."""

    sha256: str
    pieces: SentencePieceProcessor
    encoder: Encoder
    normalization: tuple[object, ...]

    @classmethod
    def of(cls, model: bytes) -> Self:
        rules = parse_model(model).normalizer
        normalization = rules.precompiled_charsmap, rules.remove_extra_whitespaces
        encoder = Encoder(model)
        return cls(hashlib.sha256(model).hexdigest(), encoder.model, encoder, normalization)

    @classmethod
    def of_corpus(cls, corpus: NamedCorpus) -> Self:
        return cls.of(
            storage.read_bytes(checked_path(corpus.root, corpus.manifest.tokenizer.model))
        )

    @classmethod
    def named(cls, name: str, corpus: NamedCorpus) -> Self:
        """The model of this file or `DIR[@VERSION]`, or else the corpus's candidate so named."""
        if storage.is_file(path := storage.absolute(name)):
            return cls.of(read_given_model(path))
        if names_corpus(name):
            return cls.of_corpus(NamedCorpus.named(name))
        stored = read_comparison(checked_path(corpus.root, corpus.manifest.tokenizer.comparison))
        for candidate in stored.candidates:
            short = candidate.name.removesuffix("000") + "k"
            if name.lower() in (candidate.name, short):
                return cls.of(storage.read_bytes(checked_path(corpus.root, candidate.model)))
        names = ", ".join(each.name for each in stored.candidates)
        raise InputError(
            f"--tokenizer {name} is no file, no corpus and no candidate of {corpus.name}. "
            f"Its candidates are: {names}."
        )

    @property
    def eos_id(self) -> int:
        return int(self.pieces.eos_id()) if self.pieces.eos_id() >= 0 else len(self.pieces)

    @property
    def vocab_size(self) -> int:
        return max(len(self.pieces), self.eos_id + 1)

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        return list(self.encoder(pa.array(texts, pa.large_string())).to_pylist()) if texts else []

    def loses(self, texts: Sequence[str]) -> Array:
        """The number of unknown pieces in each text."""
        unknown = self.pieces.unk_id()
        return np.array([ids.count(unknown) for ids in self.ids(texts)])
