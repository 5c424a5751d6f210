"""What all sections of the settings share."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, lt=2**63)]
Language = Annotated[str, Field(pattern=r"^[a-z]{2,16}$")]

Flag = Literal["--rebuild", "--retrain"]


class Section(BaseModel):
    """A table of the settings file. A corpus remembers its keys unless the class says otherwise."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    # The flag that applies a changed value to a whole corpus. None if no key decides its contents.
    APPLIED_BY: ClassVar[Flag | None] = "--rebuild"
    # The keys that may change from run to run all the same.
    PER_RUN: ClassVar[tuple[str, ...]] = ()
    # The keys that name code to import. Each run must give them again: a corpus cannot.
    NAMING_CODE: ClassVar[tuple[str, ...]] = ()
    # For `off`, where its guess is wrong.
    OFF: ClassVar[dict[str, Any]] = {}

    @classmethod
    def remembered_keys(cls) -> list[str]:
        return [key for key in cls.model_fields if cls.APPLIED_BY and key not in cls.PER_RUN]

    @classmethod
    def off(cls, key: str) -> Any:
        """The value of a key for a corpus that is older than the key.

        A switch is false, and a list or table empty. A number or a name keeps its default.
        """
        default = cls().model_dump()[key]
        is_switch = isinstance(default, bool | list | dict)
        return cls.OFF.get(key, type(default)() if is_switch else default)
