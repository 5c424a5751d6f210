"""The settings of a run: defaults, then a TOML file, then `--set` overrides."""

import difflib
import tomllib
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from newsmill.transforms import storage
from newsmill.transforms.errors import InputError

REFERENCE_BUDGETS = {"en": 120_000_000, "de": 85_000_000, "fr": 70_000_000, "ja": 65_000_000}

# The 256 bytes, <unk>, <s>, </s> and the line break.
_SPECIAL_PIECES = 260

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, lt=2**63)]
Language = Annotated[str, Field(pattern=r"^[a-z]{2,16}$")]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class SourceSettings(_Section):
    max_malformed_share: Share = 0.01


class SplitSettings(_Section):
    val: Share = 0.01
    test: Share = 0.01

    @model_validator(mode="after")
    def _leaves_train(self) -> Self:
        if self.val + self.test >= 1:
            raise ValueError("val and test must add up to less than 1")
        return self


class SampleSettings(_Section):
    budgets: dict[Language, Count] = REFERENCE_BUDGETS
    other_budget: Count = 30_000_000

    @field_validator("budgets")
    @classmethod
    def _over_the_reference(cls, budgets: dict[str, int]) -> dict[str, int]:
        return REFERENCE_BUDGETS | budgets

    def budget(self, lang: str) -> int:
        return self.budgets.get(lang, self.other_budget)


class TokenizerSettings(_Section):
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


class Settings(_Section):
    source: SourceSettings = SourceSettings()
    split: SplitSettings = SplitSettings()
    sample: SampleSettings = SampleSettings()
    tokenizer: TokenizerSettings = TokenizerSettings()


def load_settings(files: Sequence[str] = (), overrides: Sequence[str] = ()) -> Settings:
    """Later files win over earlier ones, and `KEY=VALUE` overrides win over all files."""
    values: dict[str, Any] = {}
    for layer in [*map(_read_file, files), *map(_read_override, overrides)]:
        values = _merged(values, layer)
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise InputError("\n".join(_complaints(error))) from None


def _read_file(path: str) -> dict[str, Any]:
    if not storage.is_file(path):
        raise InputError(f"The settings file {path} does not exist.")
    try:
        return tomllib.loads(storage.read_bytes(path).decode("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"The settings file {path} cannot be read as TOML: {error}") from None


def _read_override(override: str) -> dict[str, Any]:
    try:
        return tomllib.loads(override)
    except tomllib.TOMLDecodeError:
        raise InputError(
            f"--set {override}: expected KEY=VALUE with a TOML value, "
            "such as split.val=0.02 or tokenizer.vocab_sizes=[32000]."
        ) from None


def _merged(base: dict[str, Any], layer: dict[str, Any]) -> dict[str, Any]:
    merged = base | layer
    for key in base.keys() & layer.keys():
        if isinstance(base[key], dict) and isinstance(layer[key], dict):
            merged[key] = _merged(base[key], layer[key])
    return merged


def _complaints(error: ValidationError) -> Iterator[str]:
    known = [
        f"{section}.{key}" for section, keys in Settings().model_dump().items() for key in keys
    ]
    for problem in error.errors():
        key, value = ".".join(map(str, problem["loc"])), problem["input"]
        if problem["type"] != "extra_forbidden":
            reason = problem["msg"].removeprefix("Value error, ")
            yield f"Bad setting {key} = {value!r}: {reason}."
            continue
        if isinstance(value, dict) and value:
            key += f".{next(iter(value))}"
        nearest = difflib.get_close_matches(key, known, n=1, cutoff=0)[0]
        yield f"Unknown setting {key}. Did you mean {nearest}?"
