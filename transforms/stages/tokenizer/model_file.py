"""Reading and writing SentencePiece's model file.

SentencePiece's own message classes need protobuf 7, which Beam rules out. So the fields that we
touch are declared here; protobuf carries all others through unchanged.
"""

from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format

from newsmill.transforms.settings.tokenizer import TokenizerSettings
from newsmill.transforms.stages.tokenizer.normalization import denormalizer, normalizer

_SCHEMA = """
name: "model.proto"
message_type {
  name: "Model"
  field { name: "pieces" number: 1 label: LABEL_REPEATED type_name: "Piece" }
  field { name: "trainer" number: 2 type_name: "Trainer" }
  field { name: "normalizer" number: 3 type_name: "Normalizer" }
  field { name: "denormalizer" number: 5 type_name: "Normalizer" }
}
message_type {
  name: "Piece"
  field { name: "piece" number: 1 type: TYPE_STRING }
  field { name: "score" number: 2 type: TYPE_FLOAT }
  field { name: "type" number: 3 type: TYPE_INT32 default_value: "1" }
}
message_type {
  name: "Trainer"
  field { name: "model_type" number: 3 type: TYPE_INT32 default_value: "1" }
  field { name: "vocab_size" number: 4 type: TYPE_INT32 }
  field { name: "input_format" number: 7 type: TYPE_STRING }
  field { name: "num_threads" number: 16 type: TYPE_INT32 }
  field { name: "treat_whitespace_as_suffix" number: 24 type: TYPE_BOOL }
  field { name: "byte_fallback" number: 35 type: TYPE_BOOL }
  field { name: "seed_sentencepieces_file" number: 54 type: TYPE_STRING }
}
message_type {
  name: "Normalizer"
  field { name: "precompiled_charsmap" number: 2 type: TYPE_BYTES }
  field { name: "add_dummy_prefix" number: 3 type: TYPE_BOOL default_value: "true" }
  field { name: "remove_extra_whitespaces" number: 4 type: TYPE_BOOL default_value: "true" }
  field { name: "escape_whitespaces" number: 5 type: TYPE_BOOL default_value: "true" }
}
"""
# SentencePiece adds a unigram model's scores as 32-bit floats, up to a sum of 100,000. Multiples
# of this step add up exactly, so a word's pieces depend on neither its position nor the encoder.
SCORE_STEP = 1 / 128


class ModelType(IntEnum):
    UNIGRAM = 1
    BPE = 2


class PieceType(IntEnum):
    ORDINARY = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6


@cache
def _model_class() -> Any:
    pool = descriptor_pool.DescriptorPool()
    pool.Add(text_format.Parse(_SCHEMA, descriptor_pb2.FileDescriptorProto()))
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))


def parse_model(model: bytes) -> Any:
    return _model_class().FromString(model)


class Trained:
    """A model as SentencePiece's trainer wrote it: the special pieces, then the ordinary ones."""

    def __init__(self, model: bytes) -> None:
        self._frame = parse_model(model)
        pieces = self._frame.pieces
        self.scores: dict[str, float] = {
            each.piece: each.score for each in pieces if each.type == PieceType.ORDINARY
        }
        self.alphabet = [piece for piece in self.scores if len(piece) == 1]
        self.longer_pieces = [piece for piece in self.scores if len(piece) > 1]
        self.size = len(pieces)
        self.specials = self.size - len(self.scores)
        self.smallest_size = self.specials + len(self.alphabet)
        del pieces[self.specials :]

    def with_pieces(self, kind: ModelType, scored: Iterable[tuple[str, float]]) -> bytes:
        """A model with the same special pieces, and these ordinary ones."""
        model = _model_class()()
        model.CopyFrom(self._frame)
        for piece, score in scored:
            model.pieces.add(piece=piece, score=round(score / SCORE_STEP) * SCORE_STEP)
        model.trainer.model_type = kind
        model.trainer.vocab_size = len(model.pieces)
        # The same sample must give the same bytes, wherever it is trained on.
        for field in ("num_threads", "input_format", "seed_sentencepieces_file"):
            model.trainer.ClearField(field)
        return bytes(model.SerializeToString())


def with_normalization(trained: bytes, settings: TokenizerSettings) -> bytes:
    """Add normalization rules to a model, for raw text. Recipes train on normalized words."""
    model = parse_model(trained)
    model.normalizer.ParseFromString(normalizer(settings).serialized_normalizer_spec())
    if undoing := denormalizer(settings):
        model.denormalizer.ParseFromString(undoing.serialized_normalizer_spec())
    return bytes(model.SerializeToString())
