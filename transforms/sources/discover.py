"""From the SOURCE arguments to the files that a run reads."""

import glob
import os
from collections.abc import Sequence
from dataclasses import dataclass

from newsmill.transforms import storage
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.sources.jsonl import JSON_LINES
from newsmill.transforms.sources.parquet import PARQUET
from newsmill.transforms.sources.passwords import without_password as without_password
from newsmill.transforms.sources.rows import Format

_JSON_LINES_ENDINGS = tuple(
    name + compression
    for name in (".jsonl", ".ndjson", ".json")
    for compression in ("", ".gz", ".zst", ".zstd")
)
_READABLE = "newsmill reads JSON Lines (.jsonl, .ndjson, .json; also .gz and .zst) and .parquet"


@dataclass(frozen=True)
class Sources:
    names: list[str]
    files: list[str]
    passed_over: list[str]


def format_of(path: str) -> Format | None:
    if path.lower().endswith(_JSON_LINES_ENDINGS):
        return JSON_LINES
    return PARQUET if path.lower().endswith((".parquet", ".pq")) else None


def discover(arguments: Sequence[str], out: str, settings: SourceSettings) -> Sources:
    """Each file once, in an order that does not depend on the arguments'."""
    sources = arguments or settings.paths
    files: dict[str, str] = {}
    passed_over: set[str] = set()
    for source in sources:
        found = _expand(source, out)
        if not found.files:
            raise InputError(f"The source {source} holds no file that can be read: {_READABLE}.")
        for path in found.files:
            if not storage.is_file(path) or not os.access(path, os.R_OK):
                raise InputError(f"The source {path} cannot be opened. Check its permissions.")
            files.setdefault(os.path.realpath(path), path)
        passed_over.update(found.passed_over)
    names = sorted({os.path.abspath(os.path.expanduser(source)) for source in sources})
    return Sources(names, sorted(files.values()), sorted(passed_over - set(files.values())))


def _expand(source: str, out: str) -> Sources:
    if "://" in source:
        # The rest of an address may hold a password.
        raise InputError(f"{source.partition('://')[0]}:// sources are not supported: {_READABLE}.")
    path = os.path.expanduser(source)
    matches = [path] if os.path.exists(path) else glob.glob(path, recursive=True)
    if not matches:
        raise InputError(f"The source {source} does not exist. Name a file, a folder or a glob.")
    files, passed_over = [], []
    for match in map(os.path.abspath, matches):
        for file in storage.files_below(match) if os.path.isdir(match) else [match]:
            if file.startswith(out + "/"):
                continue
            hidden = "/." in file.removeprefix(match)
            if format_of(file) and not hidden:
                files.append(file)
            else:
                passed_over.append(storage.readable_name(file))
    return Sources([], files, passed_over)
