"""Deleting the files that only older versions of a corpus need."""

from collections.abc import Collection
from dataclasses import dataclass

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.files import check_complete
from newsmill.transforms.corpus.manifest import read_manifest, read_stored, stored_manifest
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
    current = read_manifest(folder.root)
    check_complete(folder.root, current)
    kept = [current, *(read_manifest(folder.root, version) for version in keep)]
    needed = {file.path for manifest in kept for file in manifest.files()}
    older = [run.run for run in current.runs[:-1] if run.run not in keep]
    older = [each for each in older if storage.is_file(folder.published(stored_manifest(each)))]
    sizes = []
    with while_locked(folder):
        for version in older:
            for file in read_stored(folder.root, version).files():
                if file.path not in needed and storage.is_file(folder.published(file.path)):
                    storage.remove(folder.published(file.path))
                    sizes.append(file.bytes)
            # Last, so that an interrupted prune can be repeated.
            storage.remove(folder.published(stored_manifest(version)))
    return Pruned(len(older), len(sizes), sum(sizes))
