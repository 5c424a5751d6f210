"""An object as a file that can seek, in few requests."""

import io
from typing import TYPE_CHECKING, Any

from newsmill.transforms.base.storage.connection import NoSuchRange, request

if TYPE_CHECKING:
    from obstore import GetOptions

_LEAST, _MOST = 64 << 10, 8 << 20


class ObjectFile(io.RawIOBase):
    """Opening fetches the end, which has a Parquet or Arrow file's index, or all of a small file.

    An object that is replaced while it is open gives an error, never a mix of the two.
    """

    def __init__(self, address: str) -> None:
        self._address, self._position, self._ahead = address, 0, _LEAST
        try:
            self.size, self._tag, self._end = _opened(address, {"range": {"suffix": _LEAST}})
        except NoSuchRange:
            # As for an empty object.
            self.size, self._tag, self._end = _opened(address, {})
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
            found.append(self._some(self._position, stop))
            self._position += len(found[-1])
        return b"".join(found)

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _some(self, start: int, stop: int) -> bytes:
        if start >= (end_start := self.size - len(self._end)):
            return self._end[start - end_start : stop - end_start]
        block_stop = self._block_start + len(self._block)
        if not self._block_start <= start < block_stop:
            # The longer a reader goes straight on, the further we read ahead.
            self._ahead = min(2 * self._ahead, _MOST) if start == block_stop else _LEAST
            wanted = (start, min(max(stop, start + self._ahead), end_start))
            with request(self._address) as (client, key):
                found = client.get(key, options={"range": wanted, "if_match": self._tag})
                self._block, self._block_start = bytes(found.bytes()), start
        return self._block[start - self._block_start : stop - self._block_start]


def _opened(address: str, options: "GetOptions") -> tuple[int, str | None, bytes]:
    with request(address) as (client, key):
        found = client.get(key, options=options)
        return found.meta["size"], found.meta["e_tag"], bytes(found.bytes())
