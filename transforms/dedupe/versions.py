"""Which of the articles under one link are versions of one story."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from newsmill.transforms.dedupe.grams import gram_set, shared_grams
from newsmill.transforms.dedupe.links import named_entry
from newsmill.transforms.dedupe.ranks import Tier
from newsmill.transforms.work.buckets import Words


@dataclass
class Version:
    place: int
    tier: int
    link: str
    title_key: bytes | None
    text_key: bytes
    raw_key: bytes
    text: str = ""

    @cached_property
    def grams(self) -> Words:
        return gram_set(self.text)

    @cached_property
    def entry(self) -> str:
        return named_entry(self.link)

    def equals(self, other: "Version") -> bool:
        return self.text_key == other.text_key or self.raw_key == other.raw_key


def superseded(
    best_first: Iterable[Version], *, link_alone: bool
) -> Iterator[tuple[int, int, str, str]]:
    """(place, the place of its keeper, reason, evidence) for each version that gives way.

    A version is compared with keepers only, so nothing is dropped along a chain.
    """
    keepers: list[Version] = []
    for version in best_first:
        for keeper in keepers if version.tier > Tier.PUBLISHED else ():
            if evidence := "same link" if link_alone else _same_story(version, keeper):
                is_later = keeper.tier == Tier.PUBLISHED and not version.equals(keeper)
                reason = "later_version" if is_later else "duplicate_link"
                yield version.place, keeper.place, reason, evidence
                break
        else:
            keepers.append(version)


def _same_story(version: Version, keeper: Version) -> str | None:
    if version.equals(keeper):
        return "same text"
    if version.title_key and version.title_key == keeper.title_key:
        return "same title"
    # Notices from one template share most of their grams.
    if version.entry and keeper.entry and version.entry != keeper.entry:
        return None
    fewest = min(len(version.grams), len(keeper.grams))
    share = shared_grams(version.grams, keeper.grams) / fewest
    return f"{share:.0%} of the shorter text's 5-grams in the longer" if share >= 0.5 else None
