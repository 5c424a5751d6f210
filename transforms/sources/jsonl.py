"""JSON Lines: plain, gzip or zstd."""

import codecs
import json
import re
from collections.abc import Iterator
from functools import lru_cache

import pyarrow as pa

from newsmill.transforms import storage
from newsmill.transforms.sources.rows import CHUNK_BYTES, Chunk, Format, Row, field_name

_COMPRESSIONS = {
    b"\x1f\x8b": "gzip",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x50\x2a\x4d\x18": "zstd",  # the skippable frame with which pzstd opens
}
# Numbers stay as written, so that a long id is not rounded. NaN is how pandas spells null.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
# JavaScript leaves half an emoji behind where it cuts a string.
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_EXCERPT_BYTES = 200


def _open(path: str) -> pa.NativeFile:
    file = storage.open_file(path)
    start = file.read(4)
    file.seek(0)
    for magic, compression in _COMPRESSIONS.items():
        if start.startswith(magic):
            return pa.CompressedInputStream(file, compression)
    return file


def _open_as_utf8(path: str) -> pa.NativeFile:
    with _open(path) as stream:
        is_utf16 = stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    return pa.transcoding_input_stream(_open(path), "utf-16", "utf-8") if is_utf16 else _open(path)


def _cut(path: str) -> Iterator[Chunk]:
    line = 1
    pending: list[bytes] = []
    with _open_as_utf8(path) as stream:
        while block := stream.read(CHUNK_BYTES):
            whole_lines, line_break, rest = block.rpartition(b"\n")
            if line_break:
                yield Chunk(line, b"".join([*pending, whole_lines]))
                line += block.count(b"\n")
                pending = []
            pending.append(rest)
    if last_line := b"".join(pending):
        yield Chunk(line, last_line)


def _parse(chunk: Chunk) -> Iterator[Row]:
    for number, line in enumerate(chunk.data.split(b"\n"), chunk.first_row):
        # Files that were concatenated carry byte-order marks in the middle too.
        if line := line.removeprefix(codecs.BOM_UTF8).strip():
            yield _row(number, line)


def _row(number: int, line: bytes) -> Row:
    try:
        text = line.decode()
        record = _DECODER.decode(text)
    except UnicodeDecodeError:
        return _broken(number, "not UTF-8", line)
    except (ValueError, RecursionError):
        return _broken(number, "not one valid JSON object", line)
    if not isinstance(record, dict):
        return _broken(number, "not one valid JSON object", line)
    columns, unread = _columns(tuple(record))
    fields: dict[str, str] = {}
    fault = None
    for column, name in columns:
        value = record[column]
        if isinstance(value, str):
            if value and fields.setdefault(name, value) != value:
                fault = f"{name} is given twice"
        elif value is not None:
            fault = f"{name} is neither text nor a number"
    if _SURROGATE_ESCAPE.search(text):
        fields = {name: _HALF_CHARACTER.sub("", value) for name, value in fields.items()}
    return Row(number, fields, unread, fault)


@lru_cache(maxsize=256)
def _columns(keys: tuple[str, ...]) -> tuple[list[tuple[str, str]], frozenset[str]]:
    read = [(key, name) for key in keys if (name := field_name(key))]
    return read, frozenset(_HALF_CHARACTER.sub("", key) for key in keys if not field_name(key))


def _broken(number: int, fault: str, line: bytes) -> Row:
    return Row(number, {}, fault=f"{fault}: {line[:_EXCERPT_BYTES].decode(errors='replace')}")


JSON_LINES = Format("line", _cut, _parse)
