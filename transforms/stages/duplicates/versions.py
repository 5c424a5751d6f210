"""Which of the articles under one link are versions of one story."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial

from newsmill.transforms.corpus.keys.grams import GramSets
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.text.links import named_entry
from newsmill.transforms.work.verdicts import Tier

# The row id, that of its keeper, the reason and the evidence.
Verdict = tuple[int, int, str, str]

_OVERLAP = 0.5
# A link with more stories is a list of notices or a live ticker. Its entries share a template or
# a standing introduction, and so half of their grams.
_MOST_STORIES_OF_A_PAGE = 3
_OVERLAP_ON_A_LIST = 0.8


@dataclass
class Version:
    """An article that shares its link. `position` is that of its text among the grams."""

    row_id: int
    tier: int
    link: str
    title_key: bytes | None
    text_key: bytes
    raw_key: bytes
    position: int

    @cached_property
    def entry(self) -> str:
        return named_entry(self.link)

    def equals(self, other: "Version") -> bool:
        return self.text_key == other.text_key or self.raw_key == other.raw_key


def superseded(best_first: Iterable[Version], grams: GramSets | None) -> list[Verdict]:
    """The versions that give way. Each is compared with keepers only, so there are no chains.

    Without `grams`, the link alone decides.
    """
    versions = list(best_first)
    if not grams:
        return _judged(versions, lambda *_: "same link")
    verdicts = _judged(versions, partial(_same_story, grams, _OVERLAP))
    if len(versions) - len(verdicts) <= _MOST_STORIES_OF_A_PAGE:
        return verdicts
    return _judged(versions, partial(_same_story, grams, _OVERLAP_ON_A_LIST))


def _judged(
    versions: list[Version], test: Callable[[Version, Version], str | None]
) -> list[Verdict]:
    keepers: list[Version] = []
    verdicts: list[Verdict] = []
    for version in versions:
        for keeper in keepers if version.tier > Tier.PUBLISHED else ():
            if evidence := test(version, keeper):
                is_later = keeper.tier == Tier.PUBLISHED and not version.equals(keeper)
                reason = Reason.LATER_VERSION if is_later else Reason.DUPLICATE_LINK
                verdicts.append((version.row_id, keeper.row_id, reason, evidence))
                break
        else:
            keepers.append(version)
    return verdicts


def _same_story(grams: GramSets, overlap: float, version: Version, keeper: Version) -> str | None:
    if version.equals(keeper):
        return "same text"
    same_title = version.title_key and version.title_key == keeper.title_key
    two_entries = version.entry and keeper.entry and version.entry != keeper.entry
    if same_title and not two_entries:
        return "same title"
    *sizes, shared = grams.compare(version.position, keeper.position)
    share = shared / min(sizes)
    if share >= (_OVERLAP_ON_A_LIST if two_entries else overlap):
        return f"{share:.0%} of the shorter text's 5-grams in the longer"
    return None
