"""How sources are read."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, ValidationInfo, field_serializer, field_validator, model_validator

from newsmill.transforms.base.passwords import without_password
from newsmill.transforms.settings.section import Count, Section, Share
from newsmill.transforms.text.languages import UNDETERMINED, language

FieldName = Literal[
    "id", "link", "lang", "title", "description", "content", "published", "feed", "split"
]
DateOrder = Literal["", "day-first", "month-first"]


class _Discreet(str):
    """An address whose password does not show when a validation error quotes it."""

    def __repr__(self) -> str:
        return repr(without_password(str(self)))


def _discreet(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _discreet(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_discreet(each) for each in value]
    return _Discreet(value) if isinstance(value, str) and "://" in value else value


class SourceSettings(Section):
    # These only say how to find and parse tonight's rows.
    PER_RUN = (
        *("paths", "table", "query", "columns", "encoding", "delimiter", "date_order"),
        *("max_malformed_share", "watermark", "watermark_overlap", "timeout_seconds"),
    )
    OFF: ClassVar = {"check_language": "feeds"}

    paths: list[str] = Field(default=[])
    table: str = ""
    query: str = ""
    columns: dict[FieldName, str] = Field(default={})
    encoding: str = ""
    delimiter: Annotated[str, Field(pattern=r"^[\t -!#-~]?$")] = ""
    date_order: DateOrder = ""
    languages: list[str] = Field(default=[])
    check_language: Literal["all", "feeds", "none"] = "all"
    max_article_bytes: Annotated[int, Field(ge=1, le=100_000_000)] = 10_000_000
    max_malformed_share: Share = 0.01
    watermark: str = ""
    watermark_overlap: Count = 86_400
    timeout_seconds: Annotated[int, Field(ge=1, le=1_000_000)] = 600

    @model_validator(mode="before")
    @classmethod
    def _hide_passwords_from_errors(cls, values: Any) -> Any:
        return _discreet(values)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "".encode(encoding or "utf-8")
        except (LookupError, ValueError):
            raise ValueError('expected an encoding such as "cp932" or "cp1252"') from None
        return encoding

    @field_validator("languages")
    @classmethod
    def _as_codes(cls, labels: list[str]) -> list[str]:
        for label in labels:
            if label != UNDETERMINED and language(label) == UNDETERMINED:
                raise ValueError(f'{label!r} is no language; expected codes such as "ja"')
        return sorted(set(map(language, labels)))

    @field_validator("query")
    @classmethod
    def _table_or_query(cls, query: str, info: ValidationInfo) -> str:
        if query and info.data.get("table"):
            raise ValueError("set source.table or source.query, not both")
        return query

    @field_serializer("paths")
    def _shown_paths(self, paths: list[str]) -> list[str]:
        return [without_password(path) for path in paths]

    def __repr_args__(self) -> Iterator[tuple[str, Any]]:
        yield from self.model_dump().items()
