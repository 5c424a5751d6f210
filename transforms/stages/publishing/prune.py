"""Deleting the files that only older versions of a corpus need."""

from collections.abc import Collection
from dataclasses import dataclass

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.files import check_hashes, check_sizes
from newsmill.transforms.corpus.manifest import (
    File,
    Manifest,
    read_manifest,
    read_whole,
    stored_manifest,
)
from newsmill.transforms.corpus.versions import check_newest, stored_versions
from newsmill.transforms.stages.publishing.lock import while_locked
from newsmill.transforms.work.staging import CorpusFolder


@dataclass(frozen=True)
class Pruned:
    """How much was deleted."""

    versions: int
    files: int
    bytes: int


def prune(folder: CorpusFolder, keep: Collection[int]) -> Pruned:
    """Delete all older versions but those in `keep`. The caller has locked the folder.

    A file that no manifest names is left alone.
    """
    root = folder.root
    check_newest(root)
    current = read_manifest(root)
    check_sizes(root, current.files())
    kept = [current, *(read_manifest(root, version) for version in keep)]
    needed = {file.path for manifest in kept for file in manifest.files()}
    older = [each for each in stored_versions(root) if each < current.version and each not in keep]
    check_hashes(root, _successors(root, older, current))
    sizes = []
    with while_locked(folder):
        for version in older:
            for file in _files(root, version):
                if file.path not in needed and storage.is_file(folder.published(file.path)):
                    storage.remove(folder.published(file.path))
                    sizes.append(file.bytes)
            # Last, so that an interrupted prune can be repeated.
            storage.remove(folder.published(stored_manifest(version)))
    return Pruned(len(older), len(sizes), sum(sizes))


def _successors(root: str, older: list[int], current: Manifest) -> list[File]:
    """The current files that may hold what is about to be deleted, and so become its only copy."""
    files = {file.path: file for file in current.files()}
    for version in older:
        if (paths := {file.path for file in _files(root, version)}) - files.keys():
            return [file for path, file in files.items() if path not in paths]
    return []


def _files(root: str, version: int) -> list[File]:
    """The files of an older version. Those of one whose manifest is damaged are unknown."""
    manifest = read_whole(root, stored_manifest(version))
    return manifest.files() if manifest else []
