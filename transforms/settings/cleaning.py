"""The user's own cleaning rules."""

import re

from pydantic import Field, field_validator

from newsmill.transforms.settings.section import Section
from newsmill.transforms.text.patterns import check_pattern

_FUNCTION = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*:[^\W\d]\w*")


class Removal(Section):
    """A pattern whose matches are removed, in all articles or in those of one feed or host."""

    pattern: str = Field(min_length=1)
    feed: str = ""

    @property
    def name(self) -> str:
        """The `rule` of its edits."""
        return f"remove {self.pattern}" + (f" in {self.feed}" if self.feed else "")

    @field_validator("pattern")
    @classmethod
    def _is_re2(cls, pattern: str) -> str:
        check_pattern(pattern)
        return pattern


class CleaningSettings(Section):
    remove: list[Removal] = Field(default=[])
    rules: list[str] = Field(default=[])

    @field_validator("rules")
    @classmethod
    def _are_functions(cls, names: list[str]) -> list[str]:
        for name in names:
            check_function(name)
        return names

    def names_code(self, key: str) -> bool:
        return key == "rules"


def check_function(name: str) -> None:
    if not _FUNCTION.fullmatch(name):
        raise ValueError(f'{name!r} is not "module:function", such as "my_rules:tidy"')
