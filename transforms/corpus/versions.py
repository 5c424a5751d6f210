"""Telling which version is the newest, whatever has become of `manifest.json`."""

import re
from collections.abc import Iterable, Iterator

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import (
    MANIFEST,
    Manifest,
    read_manifest,
    read_whole,
    stored_manifest,
)
from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.errors import Damaged, NewsmillError


def publishing_note(version: int) -> str:
    """The file that says that publishing this version has begun and not ended."""
    return f"versions/{version:05}.publishing"


def purging_note(version: int) -> str:
    """The file that says that the older versions may still hold what this one has purged."""
    return f"versions/{version:05}.purging"


def begun_purges(root: str) -> list[int]:
    return _numbers(storage.names_in(f"{root}/versions"), r"\.purging")


def stored_versions(root: str) -> list[int]:
    return _numbers(storage.names_in(f"{root}/versions"), r"\.json\.gz")


def begun_versions(root: str) -> list[int]:
    return _numbers(storage.names_in(f"{root}/versions"), r"\.publishing")


def whole_versions(root: str) -> Iterator[Manifest]:
    """The stored manifests that can be read and were published to the end, newest first."""
    for version in sorted(set(stored_versions(root)) - set(begun_versions(root)), reverse=True):
        if manifest := read_whole(root, stored_manifest(version)):
            yield manifest


def last_published(root: str) -> int:
    """The highest version that has left a manifest, documents or drops. 0 if none has."""
    folders = filter(storage.is_folder, (f"{root}/documents", f"{root}/{DROPPED.name}"))
    names = (path.rpartition("/")[2] for each in folders for path in storage.files_below(each))
    found = {*_numbers(names, r"(-[0-9]{5})?\.parquet"), *stored_versions(root)}
    return max(found - set(begun_versions(root)), default=0)


def check_newest(root: str) -> None:
    """Raise if a newer version was published than `manifest.json` has. For writers."""
    last = last_published(root)
    if storage.is_file(path := f"{root}/{MANIFEST}"):
        if (version := read_manifest(root).version) < last:
            raise Damaged(path, _behind(version, last))
    elif last:
        raise Damaged(path, "is missing")


def newest_version(root: str) -> tuple[Manifest, dict[str, str]]:
    """The newest version that has a whole manifest, and the faults of its copies, by path.

    If a yet newer one has none, that is a fault of its stored manifest.
    """
    # In this order, as a run may be publishing: it writes its note first and `manifest.json` last.
    last, newest = last_published(root), next(whole_versions(root), None)
    current = read_whole(root, MANIFEST)
    if current and (not newest or current.version > newest.version):
        newest = read_whole(root, stored_manifest(current.version)) or current
    if not newest and last:
        raise NewsmillError(
            f"The corpus in {root} is beyond repair: neither {MANIFEST} nor a file in "
            "versions/ can be read. Restore one from a backup, or run into a new folder."
        )
    newest, faults = newest or read_manifest(root), {}
    if not current:
        faults[MANIFEST] = _unreadable(root, MANIFEST)
    elif current.version < last:
        faults[MANIFEST] = _behind(current.version, last)
    elif current != newest:
        faults[MANIFEST] = f"differs from {stored_manifest(newest.version)}"
    for path in map(stored_manifest, sorted({newest.version, max(last, newest.version)})):
        if not read_whole(root, path):
            faults[path] = _unreadable(root, path)
    return newest, faults


def _behind(version: int, last: int) -> str:
    return f"has version {version}, but version {last} was published"


def _unreadable(root: str, path: str) -> str:
    return "cannot be read" if storage.is_file(f"{root}/{path}") else "is missing"


def _numbers(names: Iterable[str], ending: str) -> list[int]:
    """The run numbers with which those names begin that have this pattern after the number."""
    found = (re.fullmatch("([0-9]{5})" + ending, name) for name in names)
    return sorted(int(match[1]) for match in found if match)
