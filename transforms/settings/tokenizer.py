"""How the tokenizer is sampled for, trained and chosen."""

import re
from typing import Annotated, Literal, get_args

from pydantic import Field, ValidationInfo, field_validator

from newsmill.transforms.settings.section import Count, Language, Section, Share

REFERENCE_BUDGETS = {"en": 120_000_000, "de": 85_000_000, "fr": 70_000_000, "ja": 65_000_000}

# The 256 bytes, <unk>, <s>, </s> and the line break.
_SPECIAL_PIECES = 260
# No ordinary piece joins a bracket to a letter or digit, so none can be taken for such a token.
_SPECIAL_TOKEN = re.compile(r"(?=.*[^\W_])(<[^ ▁]+>|\[[^ ▁]+\])")
_BUILT_IN_PIECE = re.compile("<(unk|/?s|0x[0-9A-F]{2})>")

Recipe = Literal["bpe", "unigram", "word-aligned"]


class SampleSettings(Section):
    APPLIED_BY = "--retrain"

    budgets: dict[Language, Count] = REFERENCE_BUDGETS
    other_budget: Count = 30_000_000

    @field_validator("budgets")
    @classmethod
    def _over_the_reference(cls, budgets: dict[str, int]) -> dict[str, int]:
        return REFERENCE_BUDGETS | budgets

    def budget(self, lang: str) -> int:
        return self.budgets.get(lang, self.other_budget)


class TokenizerSettings(Section):
    APPLIED_BY = "--retrain"

    recipe: Recipe | list[Recipe] = "bpe"
    vocab_sizes: list[Annotated[int, Field(gt=_SPECIAL_PIECES, lt=2**31)]] = Field(
        [48_000, 64_000], min_length=1
    )
    normalization: Literal["nmt_nfkc", "identity"] = "nmt_nfkc"
    keep_line_breaks: bool = True
    special_tokens: list[str] = Field([])
    # SentencePiece refuses a lower coverage.
    character_coverage: float = Field(0.9995, ge=0.98, le=1)
    min_saving: Share = 0.05
    eval_articles: Count = Field(3_000, gt=0)

    @field_validator("vocab_sizes")
    @classmethod
    def _ascending(cls, sizes: list[int]) -> list[int]:
        return sorted(set(sizes))

    @field_validator("recipe", mode="before")
    @classmethod
    def _known(cls, recipe: object) -> object:
        # One complaint, where pydantic would make one for each side of the union.
        names = recipe if isinstance(recipe, list) else [recipe]
        if not names or any(name not in get_args(Recipe) for name in names):
            raise ValueError('choose "bpe", "unigram" or "word-aligned", or a list of them')
        return recipe

    @field_validator("keep_line_breaks")
    @classmethod
    def _kept_by_identity(cls, keep: bool, others: ValidationInfo) -> bool:
        if not keep and others.data.get("normalization") == "identity":
            raise ValueError('normalization = "identity" keeps every character')
        return keep

    @field_validator("special_tokens")
    @classmethod
    def _reservable(cls, tokens: list[str]) -> list[str]:
        for token in tokens:
            if not (_SPECIAL_TOKEN.fullmatch(token) and token.isprintable()):
                raise ValueError(
                    f"{token!r} must be a name in brackets, without spaces, such as <pad> or [MASK]"
                )
            if _BUILT_IN_PIECE.fullmatch(token):
                raise ValueError(f"every tokenizer has {token} already")
        if len(set(tokens)) < len(tokens):
            raise ValueError("name each token once")
        return tokens

    @property
    def recipes(self) -> list[Recipe]:
        return list(dict.fromkeys(self.recipe)) if isinstance(self.recipe, list) else [self.recipe]
