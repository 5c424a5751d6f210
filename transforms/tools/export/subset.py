"""The documents that go into one file or series of files."""

from collections.abc import Callable
from dataclasses import dataclass

from newsmill.transforms.corpus.manifest import Manifest, Shard
from newsmill.transforms.corpus.splits import SPLITS
from newsmill.transforms.tools.loader.language import tokens_with_eos

# Takes the number of documents that were just written.
Advance = Callable[[int], None]


@dataclass(frozen=True)
class Subset:
    """The shards of a split, or of one language of it."""

    split: str
    lang: str | None
    shards: list[Shard]

    @property
    def stem(self) -> str:
        return f"{self.lang}/{self.split}" if self.lang else self.split

    @property
    def documents(self) -> int:
        return sum(shard.n_documents for shard in self.shards)

    @property
    def tokens_with_eos(self) -> int:
        return tokens_with_eos(self.shards)


def subsets_of(manifest: Manifest, by_language: bool) -> list[Subset]:
    subsets: dict[tuple[str, str | None], Subset] = {}
    for shard in sorted(manifest.shards, key=lambda each: (SPLITS.index(each.split), each.lang)):
        if shard.n_documents:
            key = shard.split, shard.lang if by_language else None
            subsets.setdefault(key, Subset(*key, [])).shards.append(shard)
    return list(subsets.values())
