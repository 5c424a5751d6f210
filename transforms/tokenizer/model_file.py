"""Editing a trained model.

SentencePiece's own message classes need protobuf 7, which Beam rules out. So the few fields that
we touch are declared here; protobuf carries all others through unchanged.
"""

from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format

_SCHEMA = """
name: "model.proto"
message_type {
  name: "Model"
  field { name: "pieces" number: 1 label: LABEL_REPEATED type_name: "Piece" }
  field { name: "trainer" number: 2 label: LABEL_OPTIONAL type_name: "Trainer" }
}
message_type {
  name: "Piece"
  field { name: "piece" number: 1 label: LABEL_OPTIONAL type: TYPE_STRING }
  field { name: "score" number: 2 label: LABEL_OPTIONAL type: TYPE_FLOAT }
  field { name: "type" number: 3 label: LABEL_OPTIONAL type: TYPE_INT32 default_value: "1" }
}
message_type {
  name: "Trainer"
  field { name: "vocab_size" number: 4 label: LABEL_OPTIONAL type: TYPE_INT32 }
  field { name: "num_threads" number: 16 label: LABEL_OPTIONAL type: TYPE_INT32 }
}
"""
_ORDINARY = 1


@cache
def _model_class() -> Any:
    pool = descriptor_pool.DescriptorPool()
    pool.Add(text_format.Parse(_SCHEMA, descriptor_pb2.FileDescriptorProto()))
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))


class TrainedBpe:
    """A BPE model is its special pieces, its merges in order, and its alphabet.

    A smaller model of the same sample only stops merging sooner, so one training serves all sizes.
    """

    def __init__(self, model: bytes) -> None:
        self._model = model
        pieces = _model_class().FromString(model).pieces
        merges = sum(each.type == _ORDINARY and len(each.piece) > 1 for each in pieces)
        self._specials = sum(each.type != _ORDINARY for each in pieces)
        self.largest_size = len(pieces)
        self.smallest_size = len(pieces) - merges

    def at_size(self, size: int) -> bytes:
        model = _model_class().FromString(self._model)
        first_unwanted = self._specials + size - self.smallest_size
        del model.pieces[first_unwanted : first_unwanted + self.largest_size - size]
        for rank, piece in enumerate(model.pieces[self._specials :]):
            piece.score = -float(rank)
        model.trainer.vocab_size = size
        # The same sample must give the same bytes on any number of cores.
        model.trainer.ClearField("num_threads")
        return bytes(model.SerializeToString())
