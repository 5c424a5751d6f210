"""A run's work folder, and the checkpoints and failures that workers leave in it.

Files are the one channel that every Beam runner has: not all of them return metrics or errors.
"""

import json
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError, NewsmillError

T = TypeVar("T")

# For each folder of checkpoints in a bucket, their last count and the time until which it serves.
_COUNTED: dict[str, tuple[int, float]] = {}


@dataclass(frozen=True)
class WorkFolder:
    """A folder for all workers. If it is in a bucket, `local` is one on the driver's disk."""

    root: str
    local: str = field(default="", kw_only=True)

    def folder(self, name: str) -> str:
        return f"{self.root}/{name}"

    def file(self, name: str, number: int) -> str:
        return f"{self.folder(name)}/{number:08}"

    def files(self, name: str) -> list[str]:
        return [f"{self.folder(name)}/{each}" for each in storage.names_in(self.folder(name))]

    @property
    def log(self) -> str:
        return f"{self.local or self.root}/log.txt"

    @property
    def spill(self) -> str:
        """Where DuckDB puts what does not fit the driver's memory."""
        return f"{self.local or self.root}/spill"

    @property
    def fingerprint(self) -> str:
        """The file that says what the work was made from."""
        return f"{self.root}/fingerprint"

    def write_checkpoint(self, step: str, unit: int, result: object = None) -> None:
        """Note that a unit is done, with its result."""
        _COUNTED.clear()
        storage.write_bytes(self.file(f"checkpoints/{step}", unit), to_json(result))

    def checkpoint(self, step: str, unit: int) -> bytes | None:
        return storage.read_if_there(self.file(f"checkpoints/{step}", unit))

    def checkpoints(self, step: str, kind: type[T], expected: int) -> list[T]:
        """The results of a step in the order of its units, all of which must have run."""
        _COUNTED.clear()
        paths = self.files(f"checkpoints/{step}")
        if len(paths) != expected:
            raise NewsmillError(f"Only {len(paths)} of {expected} units of {step!r} were run.")
        adapter = TypeAdapter(kind)
        return list(map(adapter.validate_json, storage.each(storage.read_bytes, paths, self.root)))

    def units_done(self) -> int:
        """The number of checkpoints. In a bucket it lags, as a listing costs time and money."""
        folder = self.folder("checkpoints")
        if not storage.is_remote(folder):
            return sum(len(self.files(f"checkpoints/{step}")) for step in storage.names_in(folder))
        count, until = _COUNTED.get(folder, (0, 0.0))
        if (start := time.monotonic()) >= until:
            count = len(storage.files_below(folder))
            _COUNTED[folder] = count, start + max(2, 30 * (time.monotonic() - start))
        return count

    @contextmanager
    def reporting_failure(self) -> Iterator[None]:
        """Leave the first failure where the process that started the run finds it."""
        try:
            yield
        except Exception as error:
            traceback.print_exc()
            message = str(error)
            if not isinstance(error, NewsmillError):
                message = f"{type(error).__name__}: {error}\nDetails are in {self.log}"
            self.report_failure(message, bad_input=isinstance(error, InputError))
            raise

    def report_failure(self, message: str, *, bad_input: bool = False) -> None:
        if not storage.is_file(self._failure):
            report = {"message": message, "bad_input": bad_input}
            storage.write_bytes(self._failure, json.dumps(report).encode())

    def forget_failure(self) -> None:
        storage.remove(self._failure)

    def raise_reported_failure(self) -> None:
        if stored := storage.read_if_there(self._failure):
            report = json.loads(stored)
            raise (InputError if report["bad_input"] else NewsmillError)(report["message"])

    @property
    def _failure(self) -> str:
        return f"{self.root}/failure.json"
