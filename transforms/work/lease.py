"""The object that says which attempt may write to a corpus in a bucket.

It is changed only by conditional writes, so of two attempts that reach for it, one fails.
"""

from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel, Field, ValidationError

from newsmill.transforms.base import storage
from newsmill.transforms.errors import NewsmillError

_ATTEMPT = "^[0-9a-f]*$"


class LeaseLost(NewsmillError):
    def __init__(self) -> None:
        super().__init__(
            "Another run has taken the corpus over, as this one was silent for too long. "
            "The corpus is unharmed."
        )


class Terms(BaseModel):
    """`publishing` is the attempt whose files are on their way to being the next version."""

    holder: str = Field("", pattern=_ATTEMPT)
    publishing: str = Field("", pattern=_ATTEMPT)
    # An ETag is a hash of the content, so no two writes may be equal.
    writes: int = 0
    tag: str | None = Field(None, exclude=True)
    written: datetime | None = Field(None, exclude=True)


@dataclass(frozen=True)
class Lease:
    """As `attempt` sees it."""

    work_root: str
    attempt: str

    @property
    def path(self) -> str:
        return f"{self.work_root}/lease"

    def read(self) -> Terms:
        with suppress(FileNotFoundError):
            stored = storage.objects().read(self.path)
            try:
                terms = Terms.model_validate_json(stored.data)
            except ValidationError:
                raise NewsmillError(f"{self.path} is damaged. Delete it.") from None
            return terms.model_copy(update={"tag": stored.tag, "written": stored.written})
        return Terms()

    def replace(self, seen: Terms, **changes: str) -> bool:
        """Unless it has changed since it was `seen`."""
        terms = seen.model_copy(update={**changes, "writes": seen.writes + 1})
        return storage.objects().write_if(self.path, terms.model_dump_json().encode(), seen.tag)

    def confirm(self) -> Terms:
        if (terms := self.read()).holder != self.attempt:
            raise LeaseLost
        return terms

    def change(self, **changes: str) -> None:
        """Any change renews it."""
        while not self.replace(self.confirm(), **changes):
            pass

    def guarding(self) -> AbstractContextManager[None]:
        """For writing outside the attempt's own folder."""
        return storage.objects().guarded(self.confirm)
