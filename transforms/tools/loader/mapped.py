"""A memory-mapped shard, read in blocks of neighbouring documents."""

import ctypes
import hashlib
import mmap
from functools import cache
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.files import OTHER_CHECKSUM, check_sizes
from newsmill.transforms.corpus.manifest import Shard, Tokenizer
from newsmill.transforms.corpus.schemas import id_type
from newsmill.transforms.errors import Damaged
from newsmill.transforms.tools.loader.selection import damaged

Array = npt.NDArray[Any]

# Where a block's list offsets and ids begin in the file, counted in items of their type.
BLOCK = np.dtype([("offsets_at", "i8"), ("documents", "i4"), ("ids_at", "i8"), ("tokens", "i4")])

_HASHED_AT_ONCE = 4 << 20


class MappedShard:
    """A shard's ids, memory-mapped.

    The mapping holds no file descriptor, and outlives the file's deletion by `prune`.
    """

    def __init__(self, root: str, shard: Shard, tokenizer: Tokenizer) -> None:
        check_sizes(root, [shard.ids])
        self._path, self._shard = f"{root}/{shard.ids.path}", shard
        self._tokenizer_hash = tokenizer.model.sha256.encode()
        with storage.map_file(self._path) as file:
            self._is_mapped = isinstance(file, pa.MemoryMappedFile)
            self._file = file.read_buffer()
        self._offsets = self._viewed_as(np.int32)
        self._ids = self._viewed_as(f"uint{id_type(tokenizer.vocab_size).bit_width}")

    def verify(self) -> None:
        """Hash the mapped bytes. Reading the file again would fetch it twice from a bucket."""
        digest = hashlib.sha256()
        for start in range(0, self._file.size, _HASHED_AT_ONCE):
            digest.update(self._file[start : start + _HASHED_AT_ONCE])
            self._release()
        if digest.hexdigest() != self._shard.ids.sha256:
            raise Damaged(self._path, OTHER_CHECKSUM)

    def blocks(self, size: int) -> Array:
        """Divide the shard into blocks of whole documents, each with about `size` tokens."""
        try:
            reader = pa.ipc.open_file(self._file)
            if (reader.schema.metadata or {}).get(b"tokenizer_sha256") != self._tokenizer_hash:
                raise damaged(self._path)
            batches = map(reader.get_batch, range(reader.num_record_batches))
            blocks = np.concatenate(
                [self._cut(each["input_ids"], size) for each in batches if each]
            )
        except (ValueError, KeyError, OSError):
            raise damaged(self._path) from None
        self._release()
        counts = blocks["documents"].sum(), blocks["tokens"].sum()
        if counts != (self._shard.n_documents, self._shard.n_tokens):
            raise damaged(self._path)
        return blocks

    def read(self, blocks: Array) -> tuple[Array, Array]:
        """A copy of the blocks' ids, and the length of each of their documents."""
        spans = zip(blocks["ids_at"].tolist(), blocks["tokens"].tolist(), strict=True)
        ids = np.concatenate([self._ids[start : start + count] for start, count in spans])
        counts = blocks["documents"].astype(np.int64)
        rows = np.repeat(blocks["offsets_at"] - (counts.cumsum() - counts), counts)
        rows += np.arange(len(rows))
        lengths = self._offsets[rows + 1] - self._offsets[rows]
        self._release()
        return ids, lengths

    def _cut(self, documents: pa.ListArray, size: int) -> Array:
        documents.validate(full=True)
        _, offsets_buffer, _, ids_buffer = documents.buffers()
        offsets = np.frombuffer(offsets_buffer, np.int32, len(documents) + 1)
        firsts = np.flatnonzero(np.diff(offsets[:-1] // size, prepend=-1))
        blocks = np.empty(len(firsts), BLOCK)
        blocks["offsets_at"] = self._offset_of(offsets_buffer) // self._offsets.itemsize + firsts
        blocks["documents"] = np.diff(firsts, append=len(documents))
        blocks["ids_at"] = self._offset_of(ids_buffer) // self._ids.itemsize + offsets[firsts]
        blocks["tokens"] = np.diff(offsets[firsts], append=offsets[-1])
        return blocks

    def _offset_of(self, buffer: pa.Buffer) -> int:
        offset = int(buffer.address - self._file.address) if buffer.size else 0
        # Arrow hands out a copy of a buffer that is compressed.
        if not 0 <= offset < self._file.size:
            raise damaged(self._path)
        return offset

    def _viewed_as(self, dtype: npt.DTypeLike) -> Array:
        return np.frombuffer(self._file, dtype, self._file.size // np.dtype(dtype).itemsize)

    def _release(self) -> None:
        """Hand the mapped pages back to the system's cache, or they count as this process's."""
        if self._is_mapped and hasattr(mmap, "MADV_DONTNEED"):
            address, size = ctypes.c_void_p(self._file.address), ctypes.c_size_t(self._file.size)
            _libc().madvise(address, size, mmap.MADV_DONTNEED)


@cache
def _libc() -> ctypes.CDLL:
    # Python's own mmap has madvise, but keeps a descriptor open for each of hundreds of shards.
    return ctypes.CDLL(None)
