"""Which articles a corpus holds, and in which split."""

import math
from typing import Annotated, Self

from pydantic import Field, model_validator

from newsmill.transforms.settings.section import Section, Share
from newsmill.transforms.text.fold import fold

# Below this, too few pairs share a band of their signatures.
Similarity = Annotated[float, Field(ge=0.6, le=1)]


class IntakeSettings(Section):
    APPLIED_BY = None

    min_age_hours: float = Field(0, ge=0, le=1_000_000)


class SplitSettings(Section):
    val: Share = 0.01
    test: Share = 0.01

    @model_validator(mode="after")
    def _leaves_train(self) -> Self:
        if self.val + self.test >= 1:
            raise ValueError("val and test must add up to less than 1")
        return self


class BoilerplateSettings(Section):
    remove: bool = True
    min_count: int = Field(10, ge=2, lt=2**63)
    min_share: Share = 0.05
    # Without it, as in older corpora, only whole lines are learnt, and only by feed.
    passages: bool = True
    keep: list[Annotated[str, Field(pattern=r"\S")]] = Field(default_factory=list)

    def least(self, stories: int, part: float = 1) -> float:
        """In how many of these stories a passage must stand, at this `part` of `min_share`."""
        return max(self.min_count, part * self.min_share * stories)

    def keeps(self, passage: str) -> bool:
        """Whether the user exempts a passage: it holds one of `keep`, or is a part of one."""
        folded = fold(passage) if self.keep else ""
        return any(folded in kept or kept in folded for kept in map(fold, self.keep))


class DedupeSettings(Section):
    link_alone: bool = False
    near: bool = True
    near_threshold: Similarity = 0.8
    leaks: bool = True
    leak_threshold: Similarity = 0.7
    sentence_leaks: bool = True

    def thresholds(self) -> tuple[float, float]:
        """The similarities that drop an article: within a split, and across two."""
        within = self.near_threshold if self.near else math.inf
        return within, min(within, self.leak_threshold if self.leaks else math.inf)
