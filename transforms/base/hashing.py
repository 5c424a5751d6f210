"""Stable hashes. Changing one changes ids and splits, so raise `VERSION` with it."""

from collections.abc import Iterable
from hashlib import blake2b

VERSION = 1
KEY_BYTES = 16


def key(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=KEY_BYTES).digest()


def identity(fields: Iterable[str]) -> str:
    """A hash of fields in which no shift of text from one field to the next goes unnoticed."""
    return key("".join([f"{len(field)}:{field}" for field in fields])).hex()
