"""Cutting sources into pieces, so that all cores can work on one compressed file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import blake2b

import pyarrow as pa

from newsmill.transforms import hashing, storage
from newsmill.transforms.batches import pack, unit_size
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.sources.discover import Sources, format_of
from newsmill.transforms.sources.rows import CHUNK_BYTES, Chunk, Format, Row, partition_fields
from newsmill.transforms.work.scratch import Scratch

_CODEC = "lz4"


@dataclass(frozen=True)
class Piece:
    path: str
    source: str
    first_row: int
    n_bytes: int
    digest: str

    def rows(self) -> Iterator[Row]:
        data = pa.decompress(storage.read_bytes(self.path), self.n_bytes, _CODEC, asbytes=True)
        rows = _format(self.source).parse(Chunk(self.first_row, data))
        if shared := partition_fields(self.source):
            return (row._replace(fields=shared | row.fields) for row in rows)
        return rows

    def locate(self, row: Row) -> str:
        return f"{self.source}, {_format(self.source).row_noun} {row.number}"


@dataclass(frozen=True)
class ReadPlan:
    units: list[str]
    watermarks: dict[str, str]


@contextmanager
def read_plan(
    sources: Sources, settings: SourceSettings, watermarks: dict[str, str]
) -> Iterator[ReadPlan]:
    yield ReadPlan(sorted(sources.files, key=storage.size, reverse=True), watermarks)


def cut_source(scratch: Scratch, settings: SourceSettings, number: int, source: str) -> list[Piece]:
    pieces = []
    for index, chunk in enumerate(_chunks(source)):
        path = scratch.file(f"pieces/{number}", index)
        storage.write_bytes(path, pa.compress(chunk.data, _CODEC, asbytes=True))
        digest = hashing.identity([source, str(chunk.first_row), blake2b(chunk.data).hexdigest()])
        pieces.append(Piece(path, source, chunk.first_row, len(chunk.data), digest))
    return pieces


def plan_parts(pieces: list[Piece]) -> list[list[Piece]]:
    """The pieces of each part. A worker holds one part in memory."""
    total = sum(piece.n_bytes for piece in pieces)
    size = unit_size(total, units=96, least=CHUNK_BYTES // 2, most=32 << 20)
    return list(pack(pieces, lambda piece: piece.n_bytes, size))


def _chunks(source: str) -> Iterator[Chunk]:
    try:
        yield from _format(source).cut(source)
    except (OSError, UnicodeError, pa.ArrowException) as error:
        raise InputError(
            f"{source} cannot be read to its end: {error}\n"
            "It may be cut short or damaged. Copy or export it again."
        ) from error


def _format(source: str) -> Format:
    found = format_of(source)
    assert found, "discovery lets only known formats through"
    return found
