"""Which split an article goes to."""

from newsmill.transforms import hashing
from newsmill.transforms.settings.corpus import SplitSettings

SPLITS = ("train", "val", "test")


def hashed_split(key: bytes, shares: SplitSettings) -> str:
    """`test` and `val` lie at opposite ends, so that resizing one leaves the other alone."""
    position = hashing.fraction(key)
    if position < shares.test:
        return "test"
    return "val" if position >= 1 - shares.val else "train"
