"""A text file as UTF-8, whatever it was saved in."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from newsmill.transforms.base.batches import pack
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.reading.readers.streams import blocks

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_UNMARKED = {"utf-16-le": re.compile(b"(?:[^\0]\0){2}"), "utf-16-be": re.compile(b"(?:\0[^\0]){2}")}
_KANA = re.compile("[ぁ-ヶ]")
_FOREIGN = re.compile("[^\0-\x7f]")
_FOREIGN_RUN = re.compile(b"[\x80-\xff]{4,}")
_CR_ENDS_THE_FIRST_LINE = re.compile(b"[^\r\n]*+\r++[^\n]")
_SAMPLE_BYTES = 1 << 18


def marked_encoding(start: bytes) -> str | None:
    marked = (name for mark, name in _MARKS.items() if start.startswith(mark))
    return next(
        chain(marked, (name for name, sign in _UNMARKED.items() if sign.match(start))), None
    )


def seven_bit_encoding(data: bytes, named: str) -> str | None:
    """The encoding in which `data` spells other letters with ASCII's bytes, if it does."""
    if named and widest(named).startswith(("iso2022", "utf-7", "hz")):
        return named if data.decode(named, "replace") != data.decode("ascii", "replace") else None
    return "iso2022_jp" if b"\x1b$B" in data else None


def is_utf8(sample: bytes) -> bool:
    """Whether a sample is mostly UTF-8. A few damaged rows do not make it another encoding."""
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(sample)
    damaged = text.count("\ufffd") - sample.count("\ufffd".encode())
    return not damaged or 2 * damaged <= len(_FOREIGN.findall(text))


def legacy_encoding(sample: bytes) -> str | None:
    """Guess the encoding of a sample that is not UTF-8, or give None.

    It knows what Excel saves in Japan, which kana give away, and in the West, by lone accents.

    >>> [legacy_encoding("雪が降る".encode("cp932")), legacy_encoding("Grüße".encode("cp1252"))]
    ['cp932', 'cp1252']
    """
    for encoding in ("cp932", "euc_jis_2004"):
        text = sample.decode(encoding, "replace")
        foreign = len(_FOREIGN.findall(text))
        if 10 * len(_KANA.findall(text)) > foreign and text.count("\ufffd") <= 1 + foreign / 100:
            return encoding
    foreign = len(sample) - len(sample.decode("ascii", "ignore"))
    return "cp1252" if 10 * sum(map(len, _FOREIGN_RUN.findall(sample))) <= foreign else None


class Text:
    """The blocks of a file, in UTF-8. Bytes that make no sense stay invalid, to cost their row.

    `encoding` is `source.encoding`. `notes` has what was assumed, once the blocks are read.
    """

    def __init__(self, path: str, encoding: str, *, may_be_western: bool) -> None:
        self._path, self._encoding, self._may_be_western = path, encoding, may_be_western
        self.notes: tuple[str, ...] = ()
        self.misread: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[bytes]:
        decoded = self._decoded(blocks(self._path))
        first = next(decoded, b"").removeprefix(codecs.BOM_UTF8)
        is_old_mac = _CR_ENDS_THE_FIRST_LINE.match(first)
        for block in chain([first], decoded):
            yield block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if is_old_mac else block

    def _decoded(self, raw: Iterator[bytes]) -> Iterator[bytes]:
        for number, block in enumerate(raw):
            encoding = None if number else marked_encoding(block)
            # ASCII reads the same in all of them, so the choice waits until it matters.
            if not encoding and (not block.isascii() or seven_bit_encoding(block, self._encoding)):
                block += next(raw, b"")
                encoding = self._unmarked(block)
            if encoding:
                yield from _as_utf8(chain([block], raw), encoding)
            else:
                yield block

    def _unmarked(self, block: bytes) -> str:
        start = block.decode("ascii", "replace").find("\ufffd")
        if start >= 0 and is_utf8(block[start : start + _SAMPLE_BYTES]):
            return "utf-8"
        # The first bytes outside ASCII may be the only damaged ones, so the whole file is asked.
        sample = _foreign_lines(blocks(self._path))
        if sample and is_utf8(sample):
            encoding, self.misread = "utf-8", ("utf-8", widest(self._encoding or "cp1252"))
        elif seven_bit := seven_bit_encoding(block, self._encoding):
            encoding, self.misread = seven_bit, (widest(seven_bit), "ascii")
        else:
            encoding = self._encoding or self._guessed(sample)
        if encoding not in ("utf-8", self._encoding):
            self.notes = (
                f"{self._path} is read as {encoding}. If it is not, set source.encoding.",
            )
        return encoding

    def _guessed(self, sample: bytes) -> str:
        encoding = legacy_encoding(sample)
        if not self._may_be_western and encoding in (None, "cp1252"):
            return "utf-8"
        if not encoding:
            raise InputError(
                f"{self._path} is not UTF-8, and its encoding is not clear. Save it as UTF-8, "
                "or name the encoding, as in --set 'source.encoding=\"cp932\"'"
            )
        return encoding


def _foreign_lines(raw: Iterable[bytes]) -> bytes:
    """A sample of a file: its first lines that are not ASCII."""
    lines = (line for block in raw for line in block.split(b"\n") if not line.isascii())
    first: list[bytes] = next(pack(lines, len, _SAMPLE_BYTES), [])
    return b"\n".join(first)


def _as_utf8(raw: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    if encoding == "utf-8":
        yield from raw
        return
    errors = "surrogatepass" if encoding.startswith("utf") else _KEEP_INVALID
    for text in codecs.iterdecode(raw, widest(encoding), errors):
        yield text.encode(errors="surrogatepass")


def _as_surrogates(error: UnicodeError) -> tuple[str, int]:
    """Python's surrogateescape, but also for the 7-bit bytes of which ISO-2022-JP consists."""
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


_KEEP_INVALID = "newsmill-surrogates"
codecs.register_error(_KEEP_INVALID, _as_surrogates)


def widest(encoding: str) -> str:
    """The superset in which to decode `encoding`: files use Windows' or later characters too."""
    name = codecs.lookup(encoding).name
    wider = {"shift_jis": "cp932", "euc_jp": "euc_jis_2004", "iso8859-1": "cp1252"}
    wider["iso2022_jp"] = "iso2022_jp_ext"
    return wider.get(name, name)
