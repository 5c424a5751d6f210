"""Plain text and JSON Lines, taken exactly as they are."""

import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.reading.readers.streams import COMPRESSED_ENDING, DAMAGE, unpacked

STANDARD_INPUT = "-"

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def name_of(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else path


@contextmanager
def _open(path: str) -> Iterator[BinaryIO]:
    try:
        if path == STANDARD_INPUT:
            yield sys.stdin.buffer
        elif COMPRESSED_ENDING.search(path):
            with unpacked(storage.on_disk(path)) as stream:
                yield io.BufferedReader(stream)
        else:
            # Not through `storage`, which cannot read a pipe.
            with open(storage.on_disk(path), "rb") as file:
                yield file
    except DAMAGE as error:
        raise InputError(
            f"{path} cannot be read: {getattr(error, 'strerror', '') or error}"
        ) from None


def read_lines(path: str) -> Iterator[str]:
    """A UTF-8 file's lines, with their line ends. Only a line feed ends a line."""
    with _open(path) as file:
        for number, line in enumerate(file, 1):
            try:
                yield line.decode()
            except UnicodeDecodeError:
                raise InputError(
                    f"{name_of(path)}, line {number} is not UTF-8 text. "
                    "Convert it, for example with: iconv -f CP932 -t UTF-8"
                ) from None


def read_whole(path: str) -> str:
    return "".join(read_lines(path))


def bare_lines(path: str) -> list[str]:
    """A UTF-8 file's lines, without line ends and byte-order mark."""
    text = read_whole(path).removeprefix("\ufeff")
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []


def read_objects(path: str, field: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The line numbers and objects of JSON Lines, in each of which `field` is text or null."""
    for number, line in enumerate(read_lines(path), 1):
        if not (line := line.removeprefix("\ufeff").strip()):
            continue
        location = f"{name_of(path)}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f"{location} is not one valid JSON object.")
        if not isinstance(record.get(field, 0), str | None):
            raise InputError(f"{location} has no text in {field!r}. It has: {', '.join(record)}.")
        check_characters(record[field] or "", location)
        yield number, record


def check_characters(text: str, location: str) -> None:
    if half := _HALF_CHARACTER.search(text):
        raise InputError(f"{location} is not valid Unicode, at character {half.start()}.")
