"""The documents that go into one file or series of files."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from newsmill.transforms.corpus.splits import SPLITS
from newsmill.transforms.tools.loader.choice import Chosen, tokens_with_eos

# Takes the number of documents that were just written.
Advance = Callable[[int], None]


@dataclass(frozen=True)
class Subset:
    """The chosen documents of a split, or of one language of it."""

    split: str
    lang: str | None
    chosen: list[Chosen]

    @property
    def stem(self) -> str:
        return f"{self.lang}/{self.split}" if self.lang else self.split

    @property
    def documents(self) -> int:
        return sum(each.n_documents for each in self.chosen)

    @property
    def tokens_with_eos(self) -> int:
        return tokens_with_eos(self.chosen)


def subsets_of(chosen: Iterable[Chosen], by_language: bool) -> list[Subset]:
    subsets: dict[tuple[str, str | None], Subset] = {}
    for each in sorted(chosen, key=lambda c: (SPLITS.index(c.shard.split), c.shard.lang)):
        key = each.shard.split, each.shard.lang if by_language else None
        subsets.setdefault(key, Subset(*key, [])).chosen.append(each)
    return list(subsets.values())
