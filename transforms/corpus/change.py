"""What a run will do to a corpus, and whether it may."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import ValidationError

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import MANIFEST, Manifest, RunKind, read_manifest
from newsmill.transforms.errors import InputError, NewsmillError
from newsmill.transforms.settings import Settings
from newsmill.transforms.work.staging import CorpusFolder

_FLAG_FOR_SECTION = {
    "source": "--rebuild",
    "boilerplate": "--rebuild",
    "dedupe": "--rebuild",
    "split": "--rebuild",
    "sample": "--retrain",
    "tokenizer": "--retrain",
}


@dataclass(frozen=True)
class Change:
    """`base` is the version that the run starts from, and `settings` are those in force."""

    base: Manifest | None
    settings: Settings
    rebuild: bool
    retrain: bool

    @property
    def run(self) -> int:
        return self.base.version + 1 if self.base else 1

    @property
    def kind(self) -> RunKind:
        if not self.base:
            return "first"
        return "rebuild" if self.rebuild else "retrain" if self.retrain else "add"

    @property
    def extended(self) -> Manifest | None:
        """The version whose documents stay."""
        return None if self.rebuild else self.base


def plan_change(
    folder: CorpusFolder, asked: Settings, model: bytes | None, *, rebuild: bool, retrain: bool
) -> Change:
    if not storage.is_file(folder.published(MANIFEST)):
        return Change(None, asked, rebuild=False, retrain=False)
    base = read_manifest(folder.root)
    if model and not retrain and hashlib.sha256(model).hexdigest() != base.tokenizer.model.sha256:
        raise InputError(
            f"--tokenizer is not the one that the corpus in {folder.root} was encoded with. "
            "Leave it out, or pass --retrain to encode all text with it."
        )
    flags = {"--rebuild": rebuild, "--retrain": retrain}
    values, defaults, refused = asked.model_dump(), Settings().model_dump(), []
    for section, key in _deciding(asked):
        # A setting that the corpus is older than had its default.
        stored = base.runs[-1].settings.get(section, {}).get(key, defaults[section][key])
        if key not in getattr(asked, section).model_fields_set:
            values[section][key] = stored
        elif values[section][key] != stored and not flags[flag := _FLAG_FOR_SECTION[section]]:
            refused.append(
                f"{section}.{key} is {values[section][key]!r}, but the corpus was made with "
                f"{stored!r}. Set it back, or pass {flag}."
            )
    if refused:
        raise InputError("\n".join(refused))
    try:
        return Change(base, Settings.model_validate(values), rebuild, retrain)
    except ValidationError as error:
        raise InputError(f"These settings do not go with the corpus's own: {error}") from None


def check_complete(folder: CorpusFolder, manifest: Manifest) -> None:
    paths = [folder.published(file.path) for file in manifest.files()]
    for file, path, size in zip(manifest.files(), paths, storage.sizes(paths), strict=True):
        if size != file.bytes:
            raise NewsmillError(
                f"The corpus is damaged: {path} is missing or has another size. "
                "Restore it from a backup; newsmill verify names all such files."
            )


def _deciding(settings: Settings) -> Iterator[tuple[str, str]]:
    for section in _FLAG_FOR_SECTION:
        values = getattr(settings, section)
        for key in getattr(values, "DECIDE_THE_RESULT", type(values).model_fields):
            yield section, key
