"""The settings of a run: defaults, then a TOML file, then `--set` overrides."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

from pydantic import ValidationError

from newsmill.transforms.base import storage
from newsmill.transforms.base.passwords import without_password
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.cleaning import CleaningSettings
from newsmill.transforms.settings.corpus import (
    BoilerplateSettings,
    DedupeSettings,
    IntakeSettings,
    SplitSettings,
)
from newsmill.transforms.settings.filtering import FilterSettings, SignalSettings
from newsmill.transforms.settings.publishable import BenchmarkSettings, PrivacySettings
from newsmill.transforms.settings.report import ReportSettings
from newsmill.transforms.settings.run import RunSettings
from newsmill.transforms.settings.section import Section
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.settings.tokenizer import SampleSettings, TokenizerSettings


class Settings(Section):
    source: SourceSettings = SourceSettings()
    intake: IntakeSettings = IntakeSettings()
    cleaning: CleaningSettings = CleaningSettings()
    boilerplate: BoilerplateSettings = BoilerplateSettings()
    privacy: PrivacySettings = PrivacySettings()
    signals: SignalSettings = SignalSettings()
    filters: FilterSettings = FilterSettings()
    benchmarks: BenchmarkSettings = BenchmarkSettings()
    dedupe: DedupeSettings = DedupeSettings()
    split: SplitSettings = SplitSettings()
    sample: SampleSettings = SampleSettings()
    tokenizer: TokenizerSettings = TokenizerSettings()
    report: ReportSettings = ReportSettings()
    run: RunSettings = RunSettings()


def load_settings(
    files: Sequence[str] = (), overrides: Sequence[str | Mapping[str, Any]] = ()
) -> Settings:
    """Later files win over earlier ones, and overrides win over all files.

    An override is `KEY=VALUE`, or a dictionary shaped like a file, whose keys may be dotted.
    """
    values: dict[str, Any] = {}
    for layer in [*map(_read_file, files), *map(_read_override, overrides)]:
        values = _merged(values, layer)
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise InputError("\n".join(_complaints(error))) from None


# The old and the new value of some settings, by dotted name.
Changed = dict[str, tuple[Any, Any]]


def changed_settings(old: Mapping[str, Any], new: Mapping[str, Any]) -> Changed:
    """Where two runs' remembered settings differ, among those that decide a corpus's contents."""
    changed = {}
    for name, section in Settings():
        before, after = old.get(name, {}), new.get(name, {})
        for key in section.remembered_keys({*before, *after}):
            values = before.get(key, section.off(key)), after.get(key, section.off(key))
            if values[0] != values[1]:
                changed[f"{name}.{key}"] = values
    return changed


def _read_file(name: str) -> dict[str, Any]:
    path = storage.absolute(name)
    if not storage.is_file(path):
        raise InputError(f"The settings file {path} does not exist.")
    try:
        return tomllib.loads(storage.read_bytes(path).decode("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"The settings file {path} cannot be read as TOML: {error}") from None


def _read_override(override: str | Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(override, str):
        layers = (_nested(key.split("."), value) for key, value in override.items())
        return reduce(_merged, layers, {})
    try:
        return tomllib.loads(override)
    except tomllib.TOMLDecodeError:
        raise InputError(
            f"--set {without_password(override)}: expected KEY=VALUE with a TOML value, "
            "such as split.val=0.02, tokenizer.vocab_sizes=[32000] or "
            "'filters.short=\"n_chars < 80\"'."
        ) from None


def _nested(keys: list[str], value: Any) -> dict[str, Any]:
    return {keys[0]: _nested(keys[1:], value) if keys[1:] else value}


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
