"""Whole lines from blocks of bytes, in bounded memory however long a line is."""

from collections.abc import Iterable, Iterator
from hashlib import blake2b

from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.columns import Mapper
from newsmill.transforms.stages.reading.rows import Chunk, Row


def most_raw_bytes(settings: SourceSettings) -> int:
    """The size above which a raw row is not even parsed. JSON spells a byte with up to six."""
    return max(6 * settings.max_article_bytes, 16 << 20)


def unfinished(path: str, line: int) -> NewsmillError:
    """The failure for a file that ends inside a row. It may be being written: a retry helps."""
    return NewsmillError(
        f"{path} cannot be read to its end: it ends in the middle of line {line:,}.\n"
        "If it is still being written, try again. If not, it is cut short: copy or export it again."
    )


def raw_hash(data: bytes) -> str:
    return blake2b(data.translate(None, b"\r\n"), digest_size=16).hexdigest()


class Overlong:
    """A row that is too long to be held, kept only as its hash and its number of quotes."""

    def __init__(self) -> None:
        self._hash = blake2b(digest_size=16)
        self.quotes = 0

    def add(self, data: bytes) -> None:
        self._hash.update(data.translate(None, b"\r\n"))
        self.quotes += data.count(b'"')

    @property
    def raw_hash(self) -> str:
        return self._hash.hexdigest()

    def chunk(self, row_noun: str, number: int) -> Chunk:
        return Chunk("overlong", row_noun, number, self.raw_hash.encode())


def parse_overlong(data: bytes, number: int, mapper: Mapper) -> Iterator[Row]:
    fault = "far longer than source.max_article_bytes"
    yield Row(number, {}, fault=fault, raw_hash=data.decode(), too_long=True)


class Gathered:
    """A buffer for one row, which turns into an `Overlong` when it passes `most` bytes."""

    def __init__(self, most: int) -> None:
        self._most, self._size = most, 0
        self._blocks: list[bytes] = []
        self._overlong: Overlong | None = None

    def add(self, data: bytes) -> None:
        self._size += len(data)
        self._blocks.append(data)
        if self._size > self._most:
            self._overlong = self._overlong or Overlong()
            for block in self._blocks:
                self._overlong.add(block)
            self._blocks = []

    def take(self) -> bytes | Overlong:
        whole = self._overlong or b"".join(self._blocks)
        self._size, self._blocks, self._overlong = 0, [], None
        return whole


def whole_lines(blocks: Iterable[bytes], most: int) -> Iterator[bytes | Overlong]:
    """Regroup blocks into runs of whole lines. Only the file's last line may lack its break."""
    pending = Gathered(most)
    for block in blocks:
        start, end = block.find(b"\n") + 1, block.rfind(b"\n") + 1
        if start:
            pending.add(block[:start])
            first = pending.take()
            if isinstance(first, Overlong):
                yield first
                first = b""
            if run := first + block[start:end]:
                yield run
        pending.add(block[end:])
    if last := pending.take():
        yield last
