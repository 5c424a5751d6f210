"""What a run will do to a corpus, and with which settings."""

import hashlib
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import ValidationError

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.files import check_footer, check_hashes, check_sizes, in_threads
from newsmill.transforms.corpus.manifest import (
    MANIFEST,
    Benchmark,
    Manifest,
    Removal,
    RunKind,
    read_manifest,
)
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings import Settings
from newsmill.transforms.settings.section import Section


@dataclass(frozen=True)
class Change:
    """A run's plan: the version `base` that it starts from, and the `settings` in force."""

    base: Manifest | None
    settings: Settings
    rebuild: bool = False
    retrain: bool = False
    remeasure: bool = False
    # The settings that are on by default, but off here as the corpus is older than they are.
    left_off: tuple[str, ...] = ()
    # Why the run may not have these settings, if so.
    conflicts: tuple[str, ...] = ()

    @property
    def run(self) -> int:
        return self.base.version + 1 if self.base else 1

    @property
    def kind(self) -> RunKind:
        if not self.base:
            return "first"
        if self.rebuild:
            return "rebuild"
        return "retrain" if self.retrain else "remeasure" if self.remeasure else "add"

    @property
    def extended(self) -> Manifest | None:
        """The version whose documents stay, if any."""
        return None if self.rebuild else self.base

    @property
    def removals(self) -> list[Removal]:
        """Those in force, which outlast a rebuild."""
        return self.base.removals if self.base else []

    @property
    def benchmarks(self) -> list[Benchmark]:
        """Those that the corpus remembers, which outlast a rebuild too."""
        return self.base.benchmarks if self.base else []

    def settings_to_remember(self) -> dict[str, Any]:
        """The settings for the run's record, without those left off: a rebuild turns them on."""
        values = self.settings.model_dump(exclude={"run"})
        for section, key in (name.split(".") for name in self.left_off):
            del values[section][key]
        return values


def plan_change(
    root: str, asked: Settings, *, rebuild: bool, retrain: bool, remeasure: bool = False
) -> Change:
    """Fill in the settings that were not given with those that the corpus remembers."""
    if not storage.is_file(f"{root}/{MANIFEST}"):
        return Change(None, asked)
    base = read_manifest(root)
    stored = base.runs[-1].settings
    flags = {
        "--rebuild": rebuild,
        "--retrain": retrain,
        "--remeasure": remeasure or rebuild,
        None: False,
    }
    values, left_off, conflicts = asked.model_dump(), [], []
    section: Section
    for name, section in asked:
        remembered, is_applied = stored.get(name, {}), flags[section.APPLIED_BY]
        for key in section.remembered_keys(remembered):
            value, before = values[name].get(key), remembered.get(key, section.off(key))
            if key in section.model_fields_set:
                if value != before and not is_applied:
                    conflicts.append(_changed(f"{name}.{key}", section, value, before))
            elif section.names_code(key):
                conflicts += [_unnamed_code(f"{name}.{key}", section, before)] if before else []
            elif key in remembered:
                values[name][key] = before
            elif value != before and not is_applied:
                values[name][key] = before
                left_off.append(f"{name}.{key}")
    if not rebuild:
        conflicts += [newer_than_us(f"[{name}]") for name in stored if name not in values]
    try:
        settings = type(asked).model_validate(values)
    except ValidationError as error:
        if not conflicts:
            raise InputError(f"These settings do not go with the corpus's own: {error}") from None
        settings = asked
    remeasure = remeasure and not rebuild
    return Change(base, settings, rebuild, retrain, remeasure, tuple(left_off), tuple(conflicts))


def check_allowed(root: str, change: Change, model: bytes | None) -> None:
    """Refuse a run that would make new documents or ids unlike the published ones."""
    stays = change.base.tokenizer.model if change.base and not change.retrain else None
    if model and stays and hashlib.sha256(model).hexdigest() != stays.sha256:
        raise InputError(
            f"--tokenizer is not the one that the corpus in {root} was encoded with. "
            "Leave it out, or pass --retrain to encode all text with it."
        )
    if change.conflicts:
        raise InputError("\n".join(change.conflicts))


def check_base(root: str, change: Change) -> None:
    """Refuse to build on damaged files, as far as that shows without reading the shards.

    The stages check what else they read. A retraining replaces the tokenizer and all ids.
    """
    if not (base := change.base):
        return
    own = base.tokenizer
    replaced = [*own.files(), *(shard.ids for shard in base.shards)] if change.retrain else []
    spared = {file.path for file in replaced}
    check_sizes(root, [file for file in base.files() if file.path not in spared])
    check_hashes(root, [] if change.retrain else [own.model, own.vocab, own.comparison])
    list(in_threads(partial(check_footer, root), base.shards))


def _changed(setting: str, section: Section, value: object, before: object) -> str:
    made = "without it" if before is None else f"with {before!r}"
    return (
        f"{setting} is {value!r}, but the corpus was made {made}. "
        f"Set it back, or pass {section.APPLIED_BY}.{section.ADVICE}"
    )


def _unnamed_code(setting: str, section: Section, names: object) -> str:
    none = "[]" if isinstance(names, list) else '""'
    return (
        f"The corpus was made with {setting} = {names!r}, and newsmill runs only code that you "
        f"name. Give that setting again, or pass {section.APPLIED_BY} and --set '{setting}={none}'."
    )


def newer_than_us(step: str) -> str:
    return (
        f"The corpus was made with {step}, which this newsmill does not have. "
        "Upgrade newsmill, or pass --rebuild to do without it."
    )
