"""How the tokenizer is sampled for, trained and chosen."""

from typing import Annotated

from pydantic import Field, field_validator

from newsmill.transforms.settings.section import Count, Language, Section, Share

REFERENCE_BUDGETS = {"en": 120_000_000, "de": 85_000_000, "fr": 70_000_000, "ja": 65_000_000}

# The 256 bytes, <unk>, <s>, </s> and the line break.
_SPECIAL_PIECES = 260


class SampleSettings(Section):
    budgets: dict[Language, Count] = REFERENCE_BUDGETS
    other_budget: Count = 30_000_000

    @field_validator("budgets")
    @classmethod
    def _over_the_reference(cls, budgets: dict[str, int]) -> dict[str, int]:
        return REFERENCE_BUDGETS | budgets

    def budget(self, lang: str) -> int:
        return self.budgets.get(lang, self.other_budget)


class TokenizerSettings(Section):
    vocab_sizes: list[Annotated[int, Field(gt=_SPECIAL_PIECES, lt=2**31)]] = Field(
        [48_000, 64_000], min_length=1
    )
    keep_line_breaks: bool = True
    # SentencePiece refuses a lower coverage.
    character_coverage: float = Field(0.9995, ge=0.98, le=1)
    min_saving: Share = 0.05
    eval_articles: Count = Field(3_000, gt=0)

    @field_validator("vocab_sizes")
    @classmethod
    def _ascending(cls, sizes: list[int]) -> list[int]:
        return sorted(set(sizes))
