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
        """`DIR` or `DIR@VERSION`. A folder whose own name ends like that comes first."""
        name, version = argument, None
        found = re.fullmatch(r"(.+)@[vV]?([0-9]{1,9})/*", argument, re.DOTALL)
        if found and not storage.is_file(f"{storage.absolute(argument)}/{MANIFEST}"):
            name, version = found[1], int(found[2])
        root = storage.absolute(name)
        return cls(name, root, read_manifest(root, version))

    def shards_not_in(self, other: "NamedCorpus") -> list[Shard]:
        shared = {shard.documents.sha256 for shard in other.manifest.shards}
        return [shard for shard in self.manifest.shards if shard.documents.sha256 not in shared]
