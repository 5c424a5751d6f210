"""A version of a corpus, as a command line names it."""

import re
from dataclasses import dataclass
from typing import Self

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import MANIFEST, Manifest, Shard, read_manifest


@dataclass(frozen=True)
class NamedCorpus:
    """A version of a corpus. `name` is its folder as the user has typed it."""

    name: str
    root: str
    manifest: Manifest

    @classmethod
    def named(cls, argument: str) -> Self:
        name, version = _folder_and_version(argument)
        root = storage.absolute(name)
        return cls(name, root, read_manifest(root, version))

    def shards_not_in(self, other: "NamedCorpus") -> list[Shard]:
        shared = {shard.documents.sha256 for shard in other.manifest.shards}
        return [shard for shard in self.manifest.shards if shard.documents.sha256 not in shared]


def names_corpus(argument: str) -> bool:
    return _has_manifest(_folder_and_version(argument)[0])


def _folder_and_version(argument: str) -> tuple[str, int | None]:
    """Of `DIR` or `DIR@VERSION`. A folder whose own name ends like that comes first."""
    found = re.fullmatch(r"(.+)@[vV]?([0-9]{1,9})/*", argument, re.DOTALL)
    return (found[1], int(found[2])) if found and not _has_manifest(argument) else (argument, None)


def _has_manifest(folder: str) -> bool:
    return storage.is_file(f"{storage.absolute(folder)}/{MANIFEST}")
