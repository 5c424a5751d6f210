"""The lease: the lock on a corpus in S3, an object that names the attempt that may write.

It is changed only by conditional writes, so of two attempts that try at once, one fails. filelock
locks only on a file system, and obstore has the conditional write but no lock.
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


class LeaseState(BaseModel):
    """What the lease says, and the ETag and time of the object from which it was read.

    `holder` is the attempt that may write, and `publishing` the one whose files are becoming the
    next version. Either may be empty.
    """

    holder: str = Field("", pattern=_ATTEMPT)
    publishing: str = Field("", pattern=_ATTEMPT)
    # An ETag is a hash of the content, so no two writes may be equal.
    writes: int = 0
    tag: str | None = Field(None, exclude=True)
    written: datetime | None = Field(None, exclude=True)


@dataclass(frozen=True)
class Lease:
    """One attempt's handle on the lease, whether or not it holds it."""

    work_root: str
    attempt: str

    @property
    def path(self) -> str:
        return f"{self.work_root}/lease"

    def read(self) -> LeaseState:
        with suppress(FileNotFoundError):
            stored = storage.objects().read(self.path)
            try:
                state = LeaseState.model_validate_json(stored.data)
            except ValidationError:
                raise NewsmillError(f"{self.path} is damaged. Delete it.") from None
            return state.model_copy(update={"tag": stored.tag, "written": stored.written})
        return LeaseState()

    def replace(self, seen: LeaseState, **changes: str) -> bool:
        """Write the lease if nobody else has since `seen` was read. Returns whether it did."""
        state = seen.model_copy(update={**changes, "writes": seen.writes + 1})
        return storage.objects().write_if(self.path, state.model_dump_json().encode(), seen.tag)

    def confirm(self) -> LeaseState:
        """Read the lease, and raise `LeaseLost` unless this attempt holds it."""
        if (state := self.read()).holder != self.attempt:
            raise LeaseLost
        return state

    def change(self, **changes: str) -> None:
        """Update the lease, which this attempt must hold. Any update also renews it."""
        while not self.replace(self.confirm(), **changes):
            pass

    def guarding(self) -> AbstractContextManager[None]:
        """A context in which each write confirms the lease first. For files that attempts share."""
        return storage.objects().guarded(self.confirm)
