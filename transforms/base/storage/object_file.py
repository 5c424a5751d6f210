"""An S3 object as a seekable file that needs few requests.

obstore's reader, on which its fsspec files build, cannot hold its reads to one ETag.
"""

import io
from typing import TYPE_CHECKING, Any

from newsmill.transforms.base.storage.connection import NoSuchRange, request

if TYPE_CHECKING:
    from obstore import GetOptions

_MIN_FETCH, _MAX_FETCH = 64 << 10, 8 << 20


class ObjectFile(io.RawIOBase):
    """A read-only file. Reading an object that was replaced raises, and never mixes old and new.

    Opening fetches the tail, which has a Parquet or Arrow file's index, or all of a small file.
    """

    def __init__(self, address: str) -> None:
        self._address, self._position, self._ahead = address, 0, _MIN_FETCH
        try:
            self.size, self._tag, self._tail = _fetch(address, {"range": {"suffix": _MIN_FETCH}})
        except NoSuchRange:
            # An empty object has no range.
            self.size, self._tag, self._tail = _fetch(address, {})
        self._block, self._block_start = b"", -1

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self.size)[whence]
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        stop = self.size if size is None or size < 0 else min(self.size, self._position + size)
        found = []
        while self._position < stop:
            found.append(self._read_some(self._position, stop))
            self._position += len(found[-1])
        return b"".join(found)

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _read_some(self, start: int, stop: int) -> bytes:
        """The bytes from `start` to `stop`, or fewer where the cached block ends."""
        if start >= (tail_start := self.size - len(self._tail)):
            return self._tail[start - tail_start : stop - tail_start]
        block_stop = self._block_start + len(self._block)
        if not self._block_start <= start < block_stop:
            # The longer a reader goes straight on, the further we read ahead.
            self._ahead = min(2 * self._ahead, _MAX_FETCH) if start == block_stop else _MIN_FETCH
            wanted = (start, min(max(stop, start + self._ahead), tail_start))
            with request(self._address) as (client, key):
                found = client.get(key, options={"range": wanted, "if_match": self._tag})
                self._block, self._block_start = bytes(found.bytes()), start
        return self._block[start - self._block_start : stop - self._block_start]


def _fetch(address: str, options: "GetOptions") -> tuple[int, str | None, bytes]:
    """The object's size and ETag, and the bytes that `options` ask for."""
    with request(address) as (client, key):
        found = client.get(key, options=options)
        return found.meta["size"], found.meta["e_tag"], bytes(found.bytes())
