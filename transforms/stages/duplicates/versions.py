"""Which of the articles under one link are versions of one story."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from operator import attrgetter

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.corpus.keys.grams import GramSets
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.stages.duplicates.overlaps import Overlaps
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
    """An article that shares its link. `position` is that of its text, and its rank."""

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


# The evidence that a version tells a keeper's story, if it does.
_Test = Callable[[Version, Version], str | None]


class Texts:
    """The folded texts of a partition's versions, by their position."""

    def __init__(self, folded: pa.Array) -> None:
        self.folded, self._grams = folded, GramSets(folded)

    def share(self, one: Version, other: Version) -> float:
        """The share of the shorter text's grams that are in the longer."""
        *sizes, shared = self._grams.compare(one.position, other.position)
        return shared / min(sizes)


def superseded(best_first: Iterable[Version], texts: Texts | None) -> list[Verdict]:
    """The versions that give way. Each is compared with keepers only, so there are no chains.

    Without `texts`, the link alone decides.
    """
    versions = list(best_first)
    if not texts:
        verdicts = (_verdict(each, versions[:1], lambda *_: "same link") for each in versions[1:])
        return list(filter(None, verdicts))
    keepers: list[Version] = []
    found: list[Verdict] = []
    for version in versions:
        if verdict := _verdict(version, keepers, partial(_same_story, texts.share, _OVERLAP)):
            found.append(verdict)
        elif len(keepers) < _MOST_STORIES_OF_A_PAGE:
            keepers.append(version)
        else:
            return _ListPage(versions, texts.folded).verdicts()
    return found


class _ListPage:
    """A link with many stories, where a version meets only the keepers that it may give way to."""

    def __init__(self, versions: list[Version], folded: pa.Array) -> None:
        positions = {version.text_key: version.position for version in versions}
        self._versions, self._text_keys = versions, list(positions)
        self._rows = {key: row for row, key in enumerate(positions)}
        self._shares = _all_shares(folded.take(list(positions.values())))
        self._keepers_by_key: dict[bytes | None, list[Version]] = defaultdict(list)

    def verdicts(self) -> list[Verdict]:
        verdicts = []
        for version in self._versions:
            if version.tier > Tier.PUBLISHED and (verdict := self._verdict(version)):
                verdicts.append(verdict)
            else:
                for key in filter(None, (version.text_key, version.raw_key, version.title_key)):
                    self._keepers_by_key[key].append(version)
        return verdicts

    def _verdict(self, version: Version) -> Verdict | None:
        shares = self._shares[self._rows[version.text_key]]
        alike = [self._text_keys[each] for each in np.flatnonzero(shares >= _OVERLAP_ON_A_LIST)]
        keys = (version.raw_key, version.title_key, *alike)
        rivals = [keeper for key in keys for keeper in self._keepers_by_key.get(key, ())]

        def share(_: Version, keeper: Version) -> float:
            return float(shares[self._rows[keeper.text_key]])

        test = partial(_same_story, share, _OVERLAP_ON_A_LIST)
        return _verdict(version, sorted(rivals, key=attrgetter("position")), test)


def _all_shares(folded: pa.Array) -> npt.NDArray[np.float64]:
    """For each two texts, the share of the shorter one's grams that are in the longer."""
    overlaps, shares = Overlaps(folded), np.eye(len(folded))
    for row, shared in enumerate(overlaps.with_earlier()):
        shorter = np.minimum(overlaps.sizes[:row], overlaps.sizes[row])
        shares[row, :row] = shares[:row, row] = shared / shorter
    return shares


def _verdict(version: Version, keepers: list[Version], test: _Test) -> Verdict | None:
    """The verdict in favour of the first keeper whose story a new version tells."""
    for keeper in keepers if version.tier > Tier.PUBLISHED else ():
        if evidence := test(version, keeper):
            is_later = keeper.tier == Tier.PUBLISHED and not version.equals(keeper)
            reason = Reason.LATER_VERSION if is_later else Reason.DUPLICATE_LINK
            return version.row_id, keeper.row_id, reason, evidence
    return None


def _same_story(
    share_of: Callable[[Version, Version], float], overlap: float, version: Version, keeper: Version
) -> str | None:
    if version.equals(keeper):
        return "same text"
    same_title = version.title_key and version.title_key == keeper.title_key
    two_entries = version.entry and keeper.entry and version.entry != keeper.entry
    if same_title and not two_entries:
        return "same title"
    share = share_of(version, keeper)
    if share >= (_OVERLAP_ON_A_LIST if two_entries else overlap):
        return f"{share:.0%} of the shorter text's 5-grams in the longer"
    return None
