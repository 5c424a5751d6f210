"""The simplest tokenizers, to set the others against."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from newsmill.transforms.stages.tokenizer.words import word_boundaries
from newsmill.transforms.text.languages import has_japanese
from newsmill.transforms.tools.inspection.formats.tokenizer import Token, character_spans

_WORD_OR_SIGN = re.compile(r" ?\w+| ?[^\w\s]|\s")


class Baseline:
    """A tokenizer made from a splitting function. Its vocabulary is whatever it meets."""

    algorithm = "baseline"
    special_tokens = 0

    def __init__(self, split: Callable[[str], list[bytes]], vocab_size: int | None = None) -> None:
        self._split = split
        self.vocab_size = vocab_size
        self._ids: dict[bytes, int] = {}
        self._pieces: list[bytes] = []

    def _id(self, piece: bytes) -> int:
        if piece not in self._ids:
            self._ids[piece] = len(self._pieces)
            self._pieces.append(piece)
        return self._ids[piece]

    def encode(self, text: str) -> list[int]:
        return [self._id(piece) for piece in self._split(text)]

    def decode(self, ids: Sequence[int]) -> str:
        return b"".join([self._pieces[each] for each in ids]).decode()

    def tokens(self, text: str) -> list[Token]:
        pieces = self._split(text)
        spans = zip(pieces, character_spans(pieces), strict=True)
        return [Token(self._id(piece), "", piece, *span) for piece, span in spans]


def baselines() -> dict[str, Baseline]:
    return {
        "bytes": Baseline(lambda text: [bytes([byte]) for byte in text.encode()], 256),
        "characters": Baseline(lambda text: [each.encode() for each in text]),
        "words": Baseline(_words),
    }


def _words(text: str) -> list[bytes]:
    """Split a text into words and signs, each with the space before it."""
    if has_japanese(text):
        cuts = [cut for cut in word_boundaries(text)[:-1] if not cut or text[cut - 1] != " "]
        cuts.append(len(text))
    else:
        cuts = [0, *accumulate(map(len, _WORD_OR_SIGN.findall(text)))]
    return [text[start:end].encode() for start, end in pairwise(cuts)]
