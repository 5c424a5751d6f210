"""Which of the articles under one link are versions of one story."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from newsmill.transforms.text.fold import fold

_GRAM = 5


@dataclass
class Version:
    place: int
    title_key: bytes | None
    text_key: bytes
    text: str

    @cached_property
    def grams(self) -> set[str]:
        folded = fold(self.text)
        return {folded[at : at + _GRAM] for at in range(max(1, len(folded) - _GRAM + 1))}


def superseded(longest_first: Iterable[Version]) -> Iterator[tuple[int, int, str]]:
    """(place, the place of its keeper, why) for each version that a longer one replaces.

    A version is compared with keepers only, so nothing is dropped along a chain.
    """
    keepers: list[Version] = []
    for version in longest_first:
        for keeper in keepers:
            if evidence := _same_story(version, keeper):
                yield version.place, keeper.place, evidence
                break
        else:
            keepers.append(version)


def _same_story(shorter: Version, longer: Version) -> str | None:
    if shorter.text_key == longer.text_key:
        return "same text"
    if shorter.title_key and shorter.title_key == longer.title_key:
        return "same title"
    share = len(shorter.grams & longer.grams) / len(shorter.grams)
    return f"{share:.0%} of its 5-grams in the longer text" if share >= 0.5 else None
