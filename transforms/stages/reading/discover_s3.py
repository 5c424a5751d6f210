"""The sources that an s3:// address names: an object, a folder or a glob."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError, MissingSource
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.kinds import PLAIN_TEXT, Recognizer, reader_of

_PATTERN = re.compile(r"[*?\[]")


def kinds_in_bucket(
    address: str, out: str, settings: SourceSettings, recognize: Recognizer
) -> dict[str, str | None]:
    """The kind of each object that `address` names, or None if it is skipped, as on a disk."""

    def kind(match_and_file: tuple[str, str]) -> str | None:
        match, file = match_and_file
        if "/." in file.removeprefix(match):
            return None
        found = recognize(file, settings, named=file == address)
        if found and found != PLAIN_TEXT and reader_of(found).connect:
            raise InputError(
                f"{file} is a {found} database, which can be read only from a disk. "
                "Download it and name the copy, or export its table to Parquet."
            )
        return found

    if not (matches := list(_matches(address))):
        raise MissingSource(
            f"The source {address} does not exist. Name a file, a folder or a glob."
        )
    matches = [(match, file) for match, file in matches if not file.startswith(out + "/")]
    kinds = storage.each(kind, matches, address)
    return {file: found for (_, file), found in zip(matches, kinds, strict=True)}


def _matches(address: str) -> Iterator[tuple[str, str]]:
    """(match, object) for each object that `address` names. A match is a file or a folder."""
    if storage.is_file(address):
        yield address, address
    elif files := storage.files_below(address):
        yield from ((address, file) for file in files)
    elif sign := _PATTERN.search(address):
        top = address[: sign.start()].rpartition("/")[0]
        patterns = address.removeprefix(top + "/").split("/")
        for file in storage.files_below(top):
            names = file.removeprefix(top + "/").split("/")
            for depth in range(len(names), -1, -1):
                if _fits(names[:depth], patterns):
                    yield "/".join([top, *names[:depth]]), file
                    break


def _fits(names: list[str], patterns: list[str]) -> bool:
    """
    >>> [_fits(path.split("/"), ["**", "*.csv"]) for path in ("a.csv", "a/b/c.csv", ".a/b.csv")]
    [True, True, False]
    """
    if not patterns:
        return not names
    pattern, *rest = patterns
    if pattern == "**" and _fits(names, rest):
        return True
    if not names or (names[0].startswith(".") and not pattern.startswith(".")):
        return False
    return fnmatchcase(names[0], pattern) and _fits(
        names[1:], patterns if pattern == "**" else rest
    )
