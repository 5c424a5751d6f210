"""What all sections of the settings share."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, lt=2**63)]
Language = Annotated[str, Field(pattern=r"^[a-z]{2,16}$")]

Flag = Literal["--rebuild", "--retrain", "--remeasure"]


class Section(BaseModel):
    """A table of the settings file. A corpus remembers its keys unless the class says otherwise."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    # The flag that applies a changed value to a whole corpus. None if no key decides its contents.
    APPLIED_BY: ClassVar[Flag | None] = "--rebuild"
    # The keys that may change from run to run all the same.
    PER_RUN: ClassVar[tuple[str, ...]] = ()
    # Said when a changed value is refused.
    ADVICE: ClassVar[str] = ""
    # For `off`, where its guess is wrong.
    OFF: ClassVar[dict[str, Any]] = {}

    def remembered_keys(self, stored: Iterable[str] = ()) -> list[str]:
        """The keys whose values a corpus holds runs to. It has `stored` these."""
        keys = type(self).model_fields
        return [key for key in keys if self.APPLIED_BY and key not in self.PER_RUN]

    def names_code(self, key: str) -> bool:
        """Whether a key names code to import. Each run must give it again: a corpus cannot."""
        return False

    @classmethod
    def off(cls, key: str) -> Any:
        """The value of a key for a corpus that is older than the key.

        A switch is false, and a list or table empty. A number or a name keeps its default.
        """
        default = cls().model_dump()[key]
        is_switch = isinstance(default, bool | list | dict)
        return cls.OFF.get(key, type(default)() if is_switch else default)


class NamedSection(Section):
    """A table of texts, whose keys are names that the user makes up."""

    model_config = ConfigDict(extra="allow")

    # The pattern of a name, and the words for it.
    NAME: ClassVar = ("[a-z][a-z0-9_]{0,62}", "small letters, digits and _")
    TAKES_LISTS: ClassVar = False

    @model_validator(mode="after")
    def _are_names_with_texts(self) -> Self:
        for name, value in self.named.items():
            if not re.fullmatch(self.NAME[0], name):
                raise ValueError(f"the name {name!r} must be of {self.NAME[1]}")
            texts = value if self.TAKES_LISTS and isinstance(value, list) else [value]
            if not all(isinstance(each, str) for each in texts):
                raise ValueError(f"the value of {name} must be text in quotes")
        return self

    @property
    def named(self) -> dict[str, str]:
        """By name, so that their order in a file decides nothing."""
        return dict(sorted((self.model_extra or {}).items()))

    def remembered_keys(self, stored: Iterable[str] = ()) -> list[str]:
        return sorted({*self.named, *stored}) if self.APPLIED_BY else []

    @classmethod
    def off(cls, key: str) -> None:
        return None
