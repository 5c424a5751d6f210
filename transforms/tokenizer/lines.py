"""Cutting articles into lines that SentencePiece's trainer will not skip."""

from collections.abc import Iterator

MAX_LINE_BYTES = 16_384

_BOUNDARIES = [mark.encode() for mark in ("\n", "。", " ")]
# The trainer keeps this character for itself, and skips every line that holds it.
_RESERVED = "\u2585"


def training_lines(text: str, limit: int = MAX_LINE_BYTES) -> Iterator[str]:
    """The text in runs of at most `limit` UTF-8 bytes, cut at the best boundary in reach.

    Line breaks stay inside, so that the trainer sees words after them as the encoder will.

    >>> list(training_lines("雪が降る。風が吹く。", limit=20))
    ['雪が降る。', '風が吹く。']
    """
    data = text.replace(_RESERVED, " ").encode()
    start = 0
    while len(data) - start > limit:
        end = _cut(data, start + limit // 2, start + limit)
        yield data[start:end].decode()
        start = end
    yield data[start:].decode()


def _cut(data: bytes, earliest: int, latest: int) -> int:
    for boundary in _BOUNDARIES:
        if (found := data.rfind(boundary, earliest, latest)) >= 0:
            return found + len(boundary)
    while data[latest] & 0xC0 == 0x80:  # inside a character
        latest -= 1
    return latest
