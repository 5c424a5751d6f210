"""The stable hashes of whole columns."""

from binascii import unhexlify
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_128_digest

from newsmill.transforms.base.columns.compiled import utf8_of
from newsmill.transforms.base.columns.lengths import lengths
from newsmill.transforms.base.columns.texts import TEXT, are_filled, as_bytes, flags, joined, text
from newsmill.transforms.base.hashing import KEY_BYTES

Words = npt.NDArray[np.uint64]


def keys(texts: pa.Array) -> pa.Array:
    """The `hashing.key` of each text, or null for an empty one."""
    hashed = _column(_digests(texts))
    return pc.if_else(are_filled(texts), hashed, pa.scalar(None, hashed.type))


def identities(fields: Sequence[pa.Array]) -> pa.Array:
    """The `hashing.identity` of each row's fields, less those that are null."""
    terms = []
    for field in fields:
        if field.null_count < len(field) or not len(field):
            counts = pa.array(lengths(field), mask=flags(field.is_null()))
            terms += [joined([counts.cast(TEXT), text(":")]), field]
    spelled = pc.binary_join_element_wise(*terms, text(""), text(""), null_handling="replace")
    return (
        _column(_digests(spelled).hex().encode(), 2 * KEY_BYTES).cast(pa.binary()).cast(pa.string())
    )


def raw_keys(fields: Sequence[pa.Array]) -> pa.Array:
    """A hash of each article's raw texts. It can never change, as a corpus lacks those texts."""
    return _column(b"".join(map(xxh3_128_digest, as_bytes(joined(fields, "\0")))))


def from_hex(doc_ids: pa.Array) -> pa.Array:
    """The bytes of each `doc_id`."""
    return _column(unhexlify(utf8_of(doc_ids)[0].data))


def _digests(texts: pa.Array) -> bytes:
    fresh, digests = blake2b(digest_size=KEY_BYTES).copy, []
    for each in as_bytes(texts):
        (state := fresh()).update(each)
        digests.append(state.digest())
    return b"".join(digests)


def _column(data: bytes, width: int = KEY_BYTES) -> pa.Array:
    return pa.Array.from_buffers(pa.binary(width), len(data) // width, [None, pa.py_buffer(data)])


def byte_rows(column: pa.Array | pa.ChunkedArray) -> npt.NDArray[np.uint8]:
    """A column of fixed-size binary values without nulls, as a matrix."""
    values = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    width = values.type.byte_width
    data = np.frombuffer(values.buffers()[1] or b"", np.uint8)
    return data[values.offset * width : (values.offset + len(values)) * width].reshape(-1, width)


def leading_words(keys: pa.Array | pa.ChunkedArray) -> Words:
    """The first eight bytes of each hash, as a number."""
    return byte_rows(keys).view("<u8").reshape(-1, KEY_BYTES // 8)[:, 0].copy()
