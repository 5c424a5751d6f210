"""SentencePiece models: ours, and anyone's."""

from collections.abc import Sequence
from typing import Any

from sentencepiece import SentencePieceProcessor

from newsmill.transforms.stages.tokenizer.model_file import PieceType, parse_model
from newsmill.transforms.tools.inspection.formats.tokenizer import Token, fallback_byte


class SentencePieceModel:
    special_tokens = 0

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._model = SentencePieceProcessor(model_proto=data)
        self.vocab_size: int | None = len(self._model)
        self.algorithm = "Unigram" if self._ranks_segmentations() else "BPE"

    def _ranks_segmentations(self) -> bool:
        try:
            self._model.NBestEncode("a", nbest_size=2)
        except RuntimeError:
            return False
        return True

    def encode(self, text: str) -> list[int]:
        return list(self._model.Encode(text))

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._model.Decode(list(ids))) if ids else ""

    def tokens(self, text: str) -> list[Token]:
        return self._tokens(text)

    def sampled_tokens(self, text: str, alpha: float) -> list[Token]:
        """A random segmentation. BPE drops merges at rate `alpha`; Unigram is smoothed by it."""
        return self._tokens(text, enable_sampling=True, alpha=alpha, nbest_size=-1)

    def _tokens(self, text: str, **sampling: Any) -> list[Token]:
        encoded = self._model.Encode(text, return_type="offset_mapping", **sampling)
        tokens = []
        for each, (start, end) in zip(encoded["ids"], encoded["offsets"], strict=True):
            piece = self._model.IdToPiece(each)
            if self._model.IsByte(each):
                # SentencePiece gives the character's span to its last byte alone.
                end = min(max(end, start + 1), len(text))
                tokens.append(Token(each, piece, fallback_byte(piece) or b"", start, end, "byte"))
            elif self._model.IsUnknown(each):
                tokens.append(Token(each, piece, b"", start, end, "unknown"))
            else:
                tokens.append(Token(each, piece, piece.replace("▁", " ").encode(), start, end))
        return tokens

    def extended(self, markers: Sequence[str]) -> dict[str, bytes]:
        model = parse_model(self._data)
        for marker in markers:
            if self._model.IsUnknown(self._model.PieceToId(marker)):
                model.pieces.add(piece=marker, type=PieceType.USER_DEFINED)
        return {"tokenizer.model": bytes(model.SerializeToString())}
