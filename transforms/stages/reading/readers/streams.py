"""A file's bytes, whatever it is compressed with."""

import lzma
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError, NewsmillError
from newsmill.transforms.stages.reading.rows import CHUNK_BYTES

COMPRESSED_ENDING = re.compile(r"\.(?:gz|gzip|zst|zstd|bz2|xz|lz4)$")
DAMAGE = (OSError, EOFError, UnicodeError, lzma.LZMAError, pa.ArrowException)

_COMPRESSIONS = {
    b"\x1f\x8b": "gzip",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x50\x2a\x4d\x18": "zstd",  # the skippable frame with which pzstd opens
    b"\x04\x22\x4d\x18": "lz4",
    b"\xfd7zXZ\0": "xz",
    **{b"BZh%d" % level: "bz2" for level in range(1, 10)},
}


def cut_short(source: str, cause: object) -> InputError:
    return InputError(
        f"{source} cannot be read to its end: {cause}\n"
        "It may be cut short or damaged. Copy or export it again."
    )


def is_system_fault(error: Exception) -> bool:
    """Whether the disk or the system failed. Arrow's OSError for bad bytes has no number."""
    has_number = isinstance(error, OSError) and bool(error.errno)
    return has_number or isinstance(error, FileNotFoundError)


@contextmanager
def telling_damage(path: str) -> Iterator[None]:
    """Raise a fault in the file's bytes as bad input."""
    try:
        yield
    except DAMAGE as error:
        if is_system_fault(error):
            raise
        raise cut_short(path, error) from error


@contextmanager
def _telling_system_faults(path: str) -> Iterator[None]:
    """Raise a failure of the disk as one that may pass, so that nobody takes it for `DAMAGE`."""
    try:
        yield
    except (FileNotFoundError, PermissionError):
        raise
    except OSError as error:
        if not is_system_fault(error):
            raise
        raise NewsmillError(f"{path} could not be read: {error}\nTry again.") from error


@contextmanager
def unpacked(path: str) -> Iterator[Any]:
    with _telling_system_faults(path), storage.open_file(path) as file:
        start = file.read(6)
        file.seek(0)
        codec = next((name for magic, name in _COMPRESSIONS.items() if start.startswith(magic)), "")
        if not codec:
            yield file
            return
        with lzma.open(file) if codec == "xz" else pa.CompressedInputStream(file, codec) as stream:
            yield stream


@contextmanager
def seekable(path: str) -> Iterator[Any]:
    with unpacked(path) as stream:
        if isinstance(stream, pa.NativeFile) and stream.seekable():
            yield stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy, CHUNK_BYTES)
            copy.seek(0)
            yield copy


def blocks(path: str) -> Iterator[bytes]:
    with unpacked(path) as stream:
        while block := stream.read(CHUNK_BYTES):
            yield block
