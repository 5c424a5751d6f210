"""The folder of finished trainings and scores, each named by a hash of all that decides it."""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256

import numpy as np

from newsmill.transforms.base import hashing, storage
from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.loader.choice import Array

Arrays = dict[str, Array]

_CHECKSUM_BYTES = 32


def key_of(*facts: object) -> str:
    return hashing.key(json.dumps(facts)).hex()


@dataclass(frozen=True)
class Kept:
    folder: str

    def has(self, key: str) -> bool:
        return self._read(key) is not None

    def check_writable(self) -> None:
        try:
            storage.write_bytes(path := f"{self.folder}/.writable", b"")
            storage.remove(path)
        except OSError as error:
            raise InputError(
                f"The models cannot be kept in {self.folder}: {error.strerror}. "
                "Name another folder with --out."
            ) from None

    def get(self, key: str, make: Callable[[], Arrays]) -> Arrays:
        """The arrays of this key. Those that are missing or damaged are made."""
        if data := self._read(key):
            return dict(np.load(io.BytesIO(data)))
        np.savez(written := io.BytesIO(), allow_pickle=False, **(arrays := make()))
        data = written.getvalue()
        storage.write_bytes(self._path(key), data + sha256(data).digest(), durable=True)
        return arrays

    def _read(self, key: str) -> bytes | None:
        """A file ends with its own checksum."""
        stored = storage.read_if_there(self._path(key)) or b""
        data, checksum = stored[:-_CHECKSUM_BYTES], stored[-_CHECKSUM_BYTES:]
        return data if sha256(data).digest() == checksum else None

    def _path(self, key: str) -> str:
        return f"{self.folder}/{key}.npz"
