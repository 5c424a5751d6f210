"""What keeps a model that is trained on the corpus fit to publish."""

import re
from typing import Any, ClassVar

from pydantic import Field, field_validator, model_validator

from newsmill.transforms.base.passwords import without_password
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.section import NamedSection, Section
from newsmill.transforms.text.privacy.placeholders import PLACEHOLDERS


class PrivacySettings(Section):
    mask: list[str] = Field(default=list(PLACEHOLDERS))

    @field_validator("mask")
    @classmethod
    def _are_kinds(cls, kinds: list[str]) -> list[str]:
        asked = {kind.lower() for kind in kinds}
        for kind in sorted(asked - PLACEHOLDERS.keys()):
            raise ValueError(f"{kind!r} is not one of {', '.join(PLACEHOLDERS)}")
        return [kind for kind in PLACEHOLDERS if kind in asked]


class BenchmarkSettings(NamedSection):
    """The files of each benchmark: a path or a glob, or a list of them. An empty value forgets it.

    A corpus remembers the items and not these paths, so it reads only files that a run names.
    """

    APPLIED_BY = None
    NAME: ClassVar = ("[A-Za-z0-9][A-Za-z0-9_-]{0,62}", "letters, digits, _ and -")
    TAKES_LISTS = True

    @model_validator(mode="before")
    @classmethod
    def _are_no_databases(cls, values: Any) -> Any:
        # Not a `ValueError`, whose message would quote the password.
        if (
            re.search(r"(?i)postgres[\w+]*://", text := str(values))
            or without_password(text) != text
        ):
            raise InputError("[benchmarks] takes files. Export the database's items to one.")
        return values

    @property
    def paths(self) -> dict[str, list[str]]:
        listed = {k: [v] if isinstance(v, str) else v for k, v in self.named.items()}
        return {name: [*filter(None, paths)] for name, paths in listed.items()}
