"""A run's working folder, and the receipts by which workers report through it.

Files are the one channel that every Beam runner has: not all of them return metrics or errors.
"""

import json
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from newsmill.transforms import storage
from newsmill.transforms.errors import InputError, NewsmillError

T = TypeVar("T")

_ARTICLES = ("parts", "published")


@dataclass(frozen=True)
class Scratch:
    root: str
    prefix: str = ""

    def folder(self, kind: str) -> str:
        return f"{self.root}/{'' if kind in _ARTICLES else self.prefix}{kind}"

    def file(self, kind: str, number: int) -> str:
        return f"{self.folder(kind)}/{number:08}"

    def files(self, kind: str) -> list[str]:
        return [f"{self.folder(kind)}/{name}" for name in storage.names_in(self.folder(kind))]

    @property
    def log(self) -> str:
        return f"{self.root}/log.txt"

    def within(self, name: str) -> "Scratch":
        """For steps that are run again: the same parts, but other files and receipts."""
        return Scratch(self.root, f"{name}-")

    def write_receipt(self, step: str, unit: int, result: object = None) -> bytes:
        receipt = to_json(result)
        storage.write_bytes(self.file(f"receipts/{step}", unit), receipt)
        return receipt

    def receipt(self, step: str, unit: int) -> bytes | None:
        path = self.file(f"receipts/{step}", unit)
        return storage.read_bytes(path) if storage.is_file(path) else None

    def receipts(self, step: str, kind: type[T], expected: int) -> list[T]:
        """The results of a step in the order of its units, all of which must have run."""
        paths = self.files(f"receipts/{step}")
        if len(paths) != expected:
            raise NewsmillError(f"Only {len(paths)} of {expected} units of {step!r} were run.")
        adapter = TypeAdapter(kind)
        return [adapter.validate_json(storage.read_bytes(path)) for path in paths]

    def units_done(self) -> int:
        steps = storage.names_in(self.folder("receipts"))
        return sum(len(self.files(f"receipts/{step}")) for step in steps)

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
            if not storage.is_file(self._failure):
                report = {"message": message, "bad_input": isinstance(error, InputError)}
                storage.write_bytes(self._failure, json.dumps(report).encode())
            raise

    def raise_reported_failure(self) -> None:
        if storage.is_file(self._failure):
            report = json.loads(storage.read_bytes(self._failure))
            raise (InputError if report["bad_input"] else NewsmillError)(report["message"])

    @property
    def _failure(self) -> str:
        return f"{self.root}/failure.json"
