"""From the SOURCE arguments to the files and databases that a run reads."""

import glob
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache

from newsmill.transforms.base import storage
from newsmill.transforms.base.passwords import without_password
from newsmill.transforms.errors import InputError, MissingSource
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.discover_s3 import kinds_in_bucket
from newsmill.transforms.stages.reading.kinds import READABLE, Recognizer, kind_of

_POSTGRESQL = re.compile(r"postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
_FILE_ADDRESS = re.compile(r"(?:sqlite3?|duckdb|file)://", re.IGNORECASE)
_DATABASE_LOG = re.compile(r"(?:-wal|-shm|-journal|\.wal)$")


@dataclass(frozen=True)
class Source:
    """A file or a database. `name` is its path, or a server's `address` without the password."""

    name: str
    kind: str
    address: str = field(default="", repr=False)


@dataclass(frozen=True)
class Sources:
    """What the arguments stand for. `names` are the arguments, as they may be shown and stored."""

    names: list[str]
    found: list[Source]
    passed_over: list[str]


def discover(
    arguments: Sequence[str], out: str, settings: SourceSettings, recognize: Recognizer = kind_of
) -> Sources:
    """Each source once, in an order that does not depend on the arguments'."""
    names, passed_over = set[str](), set[str]()
    sources: dict[str, Source] = {}
    for argument in arguments or settings.paths:
        if scheme := _POSTGRESQL.match(argument):
            address = "postgresql://" + argument[scheme.end() :]
            name = without_password(address)
            sources[name] = Source(name, "PostgreSQL", address)
        elif storage.is_remote(argument.lower()):
            name = storage.absolute(argument)
            kinds = kinds_in_bucket(name, out, settings, recognize)
            if not any(kinds.values()):
                raise MissingSource(
                    f"The source {name} holds no file that can be read: {READABLE}."
                )
            sources |= {file: Source(file, kind) for file, kind in kinds.items() if kind}
            passed_over.update(file for file, kind in kinds.items() if not kind)
        else:
            name = _path(argument)
            found, others = _expand(name, without_password(argument), out, settings, recognize)
            for source in found:
                real = os.path.realpath(source.name)
                sources[real] = min(source, sources.get(real, source), key=lambda each: each.name)
            passed_over.update(others)
        names.add(storage.readable_name(name))
    read = {source.name for source in sources.values()}
    unread = [path for path in passed_over if _DATABASE_LOG.sub("", path) not in read]
    return Sources(
        sorted(names),
        sorted(sources.values(), key=lambda source: source.name),
        sorted(map(storage.readable_name, unread)),
    )


def _path(argument: str) -> str:
    if scheme := _FILE_ADDRESS.match(argument):
        # For SQLAlchemy sqlite:///a.db is relative; for most people it is not.
        argument = argument[scheme.end() :]
        if argument.startswith("/") and (argument[1:2] == "/" or not os.path.exists(argument)):
            argument = argument[1:]
    elif "://" in argument:
        # The rest of an address may hold a password.
        scheme_name = without_password(argument.partition("://")[0])
        raise InputError(f"{scheme_name}:// sources are not supported: {READABLE}.")
    return os.path.abspath(os.path.expanduser(argument)) if argument else ""


def _expand(
    path: str, shown: str, out: str, settings: SourceSettings, recognize: Recognizer
) -> tuple[list[Source], list[str]]:
    matches = [path] if os.path.exists(path) else _matches(path)
    if not matches:
        raise MissingSource(
            f"The source {shown} does not exist. "
            "Name a file, a folder, a glob, or an s3:// or postgresql:// address."
        )
    found, passed_over = [], []
    is_in_corpus = _is_below(out)
    for match in matches:
        for file in storage.files_below(match) if os.path.isdir(match) else [match]:
            if is_in_corpus(file):
                continue
            hidden = "/." in file.removeprefix(match)
            kind = None if hidden else recognize(file, settings, named=file == path)
            if not kind:
                passed_over.append(file)
            elif storage.is_file(file) and os.access(file, os.R_OK):
                found.append(Source(file, kind))
            else:
                raise InputError(f"The source {file} cannot be opened. Check its permissions.")
    if not found:
        raise MissingSource(f"The source {shown} holds no file that can be read: {READABLE}.")
    return found, passed_over


def _is_below(folder: str) -> Callable[[str], bool]:
    """A test of whether a path leads into `folder` or through it, whatever links are on the way."""
    inside = os.path.join(os.path.realpath(folder), "")

    @cache
    def is_below(path: str) -> bool:
        parent = os.path.dirname(path)
        leads_there = f"{os.path.realpath(path)}/".startswith(inside)
        return leads_there or (parent != path and is_below(parent))

    return is_below


def _matches(pattern: str) -> list[str]:
    """The paths that match a glob. The current folder's own name is no pattern."""
    here = os.getcwd() + "/"
    if pattern.startswith(here):
        pattern = glob.escape(here) + pattern.removeprefix(here)
    return glob.glob(pattern, recursive=True)
