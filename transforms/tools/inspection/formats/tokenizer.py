"""What every kind of tokenizer offers."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

Fallback = Literal["byte", "unknown"]

_BYTE_PIECE = re.compile(r"<0x([0-9A-F]{2})>")


class Token(NamedTuple):
    """One token of a text. `start` and `end` enclose each character that it holds any byte of."""

    id: int
    piece: str
    data: bytes
    start: int
    end: int
    fallback: Fallback | None = None

    @property
    def text(self) -> str:
        r"""The text that the token stands for, with the bytes of a cut character as `\xe3`."""
        return (
            self.piece
            if self.fallback == "unknown"
            else self.data.decode(errors="backslashreplace")
        )

    @property
    def cuts_character(self) -> bool:
        return len(self.data.decode(errors="ignore").encode()) < len(self.data)


class Tokenizer(Protocol):
    """A tokenizer of any format. It encodes the spelling of a control token as ordinary text."""

    algorithm: str
    vocab_size: int | None
    # How many tokens it puts around every text, such as [CLS] and [SEP]. `encode` leaves them out.
    special_tokens: int

    def encode(self, text: str) -> list[int]: ...

    def decode(self, ids: Sequence[int]) -> str: ...

    def tokens(self, text: str) -> list[Token]: ...


class FileTokenizer(Tokenizer, Protocol):
    def extended(self, markers: Sequence[str]) -> dict[str, bytes]:
        """The files, by name, of this tokenizer with one more token for each marker."""


def fallback_byte(piece: str) -> bytes | None:
    r"""
    >>> fallback_byte("<0xE3>"), fallback_byte("<s>")
    (b'\xe3', None)
    """
    named = _BYTE_PIECE.fullmatch(piece)
    return bytes.fromhex(named[1]) if named else None


def character_spans(segments: Sequence[bytes]) -> Iterator[tuple[int, int]]:
    r"""The span of characters that each of consecutive segments of a UTF-8 text reaches into.

    >>> list(character_spans([b"a\xe3\x82", b"\xbd", b"b"]))
    [(0, 2), (1, 2), (2, 3)]
    """
    begun = 0
    for segment in segments:
        start = begun - continues_character(segment)
        begun += sum(byte & 0xC0 != 0x80 for byte in segment)
        yield start, begun


def continues_character(data: bytes) -> bool:
    return bool(data) and data[0] & 0xC0 == 0x80
