"""JSON Lines, into which other JSON is cut as well."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from newsmill.transforms.stages.reading.columns import Layout, Mapper
from newsmill.transforms.stages.reading.nested import HALF_CHARACTER, NotText, text_in
from newsmill.transforms.stages.reading.readers.lines import (
    Overlong,
    raw_hash,
    unfinished,
    whole_lines,
)
from newsmill.transforms.stages.reading.rows import Chunk, Row

# Numbers stay as written, so that a long id is not rounded. NaN is how pandas spells null.
DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_EXCERPT_BYTES = 200


def cut(path: str, blocks: Iterable[bytes], most: int) -> Iterator[Chunk]:
    line = 1
    for run in whole_lines(blocks, most):
        if isinstance(run, Overlong):
            yield run.chunk("line", line)
            line += 1
            continue
        if not run.endswith(b"\n") and _is_unfinished(run):
            raise unfinished(path, line)
        yield Chunk("json lines", "line", line, run)
        line += run.count(b"\n")


def _is_unfinished(line: bytes) -> bool:
    try:
        DECODER.raw_decode(line.decode(errors="replace").strip())
    except (ValueError, RecursionError):
        return line.lstrip().startswith(b"{")
    return False


def parse(data: bytes, first_line: int, mapper: Mapper) -> Iterator[Row]:
    for number, line in enumerate(data.split(b"\n"), first_line):
        # Files that were concatenated carry byte-order marks in the middle too.
        if line := line.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\x1a\x1e"):
            yield _row(number, line, mapper)


def _row(number: int, line: bytes, mapper: Mapper) -> Row:
    try:
        text = line.decode()
        record = DECODER.decode(text)
    except UnicodeDecodeError:
        return _broken(number, "not UTF-8 (source.encoding names another encoding)", line)
    except (ValueError, RecursionError):
        return _broken(number, "not one valid JSON object", line)
    if not isinstance(record, dict):
        return _broken(number, "not one valid JSON object", line)
    if _SURROGATE_ESCAPE.search(text):
        record = {
            _without_surrogates(key): _without_surrogates(value) for key, value in record.items()
        }
    layout = mapper(tuple(record))
    fields, fault = _fields(record, layout)
    return Row(number, fields, layout, fault, raw_hash(line) if fault else "")


def _fields(record: dict[str, Any], layout: Layout) -> tuple[dict[str, str], str | None]:
    fields, fault = {}, None
    for field, columns in layout.columns.items():
        for column in columns:
            try:
                if value := text_in(record[column], field, column, layout):
                    fields[field] = value
                    break
            except NotText as error:
                fault = str(error)
    for first, second in layout.twins:
        if record[first] and record[second] and record[first] != record[second]:
            fault = f"{first} is given twice"
    return fields, fault


def _without_surrogates(value: Any) -> Any:
    return HALF_CHARACTER.sub("", value) if isinstance(value, str) else value


def _broken(number: int, fault: str, line: bytes) -> Row:
    excerpt = line[:_EXCERPT_BYTES].decode(errors="replace")
    return Row(number, {}, fault=f"{fault}: {excerpt}", raw_hash=raw_hash(line))
