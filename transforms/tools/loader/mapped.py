"""A memory-mapped shard, read in blocks of neighbouring documents."""

import ctypes
import hashlib
import mmap
from functools import cache

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.files import OTHER_CHECKSUM, check_sizes
from newsmill.transforms.corpus.manifest import Tokenizer
from newsmill.transforms.corpus.schemas import id_type
from newsmill.transforms.errors import Damaged
from newsmill.transforms.tools.loader.choice import Array, Chosen
from newsmill.transforms.tools.loader.runs import indices, joined
from newsmill.transforms.tools.loader.selection import damaged

# `first` counts chosen documents. The list offset of the shard's row n is the file's item
# `offsets_at` + n, and it counts from the item `ids_at`.
BLOCK = np.dtype(
    {"names": ["first", "documents", "tokens", "offsets_at", "ids_at"], "formats": [*"iiiqq"]}
)

_HASHED_AT_ONCE = 4 << 20


class MappedShard:
    """The ids of a shard's chosen documents, memory-mapped.

    The mapping holds no file descriptor, and outlives the file's deletion by `prune`.
    """

    def __init__(self, root: str, chosen: Chosen, tokenizer: Tokenizer) -> None:
        self._chosen, shard = chosen, chosen.shard
        check_sizes(root, [shard.ids])
        self.path, self.shard = f"{root}/{shard.ids.path}", shard
        self._tokenizer_hash = tokenizer.model.sha256.encode()
        with storage.map_file(self.path) as file:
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
        if digest.hexdigest() != self.shard.ids.sha256:
            raise Damaged(self.path, OTHER_CHECKSUM)

    def blocks(self, size: int) -> Array:
        """Divide the chosen documents into blocks of neighbours, each with about `size` tokens."""
        blocks, start = [], 0
        try:
            reader = pa.ipc.open_file(self._file)
            if (reader.schema.metadata or {}).get(b"tokenizer_sha256") != self._tokenizer_hash:
                raise damaged(self.path)
            for batch in filter(None, map(reader.get_batch, range(reader.num_record_batches))):
                blocks.append(self._cut(batch["input_ids"], start, size))
                start += len(batch)
            table = np.concatenate(blocks)
        except (ValueError, KeyError, OSError):
            raise damaged(self.path) from None
        self._release()
        counts = start, table["documents"].sum(), table["tokens"].sum()
        if counts != (self.shard.n_documents, self._chosen.n_documents, self._chosen.n_tokens):
            raise damaged(self.path)
        return table

    def locate(self, blocks: Array) -> tuple[Array, Array]:
        """Where each of the blocks' documents starts, for `read`, and its length."""
        counts = blocks["documents"].astype(np.int64)
        rows = indices(blocks["first"], counts)
        if self._chosen.rows is not None:
            rows = self._chosen.rows[rows]
        offsets_at = np.repeat(blocks["offsets_at"], counts) + rows
        offsets = self._offsets.take(offsets_at)
        lengths = self._offsets[1:].take(offsets_at) - offsets
        self._release()
        return np.repeat(blocks["ids_at"], counts) + offsets, lengths

    def rows_at(self, starts: Array) -> Array:
        """The shard's rows of the documents that start at these places."""
        every, _ = self.locate(self.blocks(self._chosen.n_tokens + 1))
        return self._chosen.listed_rows()[every.searchsorted(starts)]

    def read(self, starts: Array, lengths: Array) -> Array:
        """A copy of the ids of these documents."""
        ids = joined(self._ids, starts, lengths)
        self._release()
        return ids

    def _cut(self, documents: pa.ListArray, start: int, size: int) -> Array:
        """The blocks of the batch that begins with the shard's row `start`."""
        documents.validate(full=True)
        _, offsets_buffer, _, ids_buffer = documents.buffers()
        lengths, first = np.diff(np.frombuffer(offsets_buffer, np.int32, len(documents) + 1)), start
        if (rows := self._chosen.rows) is not None:
            first, last = rows.searchsorted([start, start + len(documents)])
            lengths = lengths[rows[first:last] - start]
        offsets = np.append(0, lengths.cumsum())
        firsts = np.flatnonzero(np.diff(offsets[:-1] // size, prepend=-1))
        blocks = np.empty(len(firsts), BLOCK)
        blocks["first"] = first + firsts
        blocks["documents"] = np.diff(firsts, append=len(lengths))
        blocks["tokens"] = np.diff(offsets[firsts], append=offsets[-1])
        blocks["offsets_at"] = self._offset_of(offsets_buffer) // self._offsets.itemsize - start
        blocks["ids_at"] = self._offset_of(ids_buffer) // self._ids.itemsize
        return blocks

    def _offset_of(self, buffer: pa.Buffer) -> int:
        offset = int(buffer.address - self._file.address) if buffer.size else 0
        # Arrow hands out a copy of a buffer that is compressed.
        if not 0 <= offset < self._file.size:
            raise damaged(self.path)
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
