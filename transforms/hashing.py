"""Stable hashes. Changing one changes ids and splits, so raise `VERSION` with it."""

from collections.abc import Iterable
from hashlib import blake2b

from xxhash import xxh3_128_digest

VERSION = 1
KEY_BYTES = 16


def key(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=KEY_BYTES).digest()


def identity(fields: Iterable[str]) -> str:
    """A hash of fields in which no shift of text from one field to the next goes unnoticed."""
    return key("".join([f"{len(field)}:{field}" for field in fields])).hex()


def raw_key(fields: Iterable[str]) -> bytes:
    """Of an article's raw texts. A corpus lacks those, so this key can never change."""
    return xxh3_128_digest("\0".join(fields).encode())


def fraction(of_key: bytes) -> float:
    """A number in [0, 1) from a key's last bytes, independent of how keys sort."""
    return int.from_bytes(of_key[-6:]) / 2**48
