"""Megatron's indexed dataset: ids in `.bin`, and where each document lies in `.idx`."""

import os
import struct
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from newsmill.transforms.base import storage
from newsmill.transforms.tools.loader.choice import Array
from newsmill.transforms.tools.loader.stream import Window

_HEADER = struct.Struct("<9sQBQQ")
_UINT16, _INT32 = 8, 4
_AT_A_TIME = 1 << 20


def write_megatron(stem: str, windows: Iterable[Window], vocab_size: int) -> None:
    code, dtype = (_UINT16, np.dtype("<u2")) if vocab_size <= 2**16 else (_INT32, np.dtype("<i4"))
    with (
        storage.create(f"{stem}.bin", durable=True) as data,
        storage.create(f"{stem}.idx", durable=True) as index,
        tempfile.TemporaryFile(dir=os.path.dirname(stem)) as spooled,
    ):
        count = 0
        for window in windows:
            data.write(window.ids.astype(dtype, copy=False))
            spooled.write(window.lengths.astype("<i4").tobytes())
            count += len(window.lengths)

        # After the header come each sequence's length, then its first byte, then the first
        # sequence of each document and the end. Here a document is one sequence.
        index.write(_HEADER.pack(b"MMIDIDX\0\0", 1, code, count, count + 1))
        for lengths in _lengths(spooled):
            index.write(lengths)
        written = 0
        for lengths in _lengths(spooled):
            ends = written + lengths.cumsum(dtype=np.int64)
            index.write(((ends - lengths) * dtype.itemsize).astype("<i8"))
            written = int(ends[-1])
        for first in range(0, count + 1, _AT_A_TIME):
            index.write(np.arange(first, min(first + _AT_A_TIME, count + 1), dtype="<i8"))


def _lengths(spooled: IO[bytes]) -> Iterator[Array]:
    spooled.seek(0)
    while block := spooled.read(4 * _AT_A_TIME):
        yield np.frombuffer(block, "<i4")
