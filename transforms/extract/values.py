"""The small fields of a row: language, date and split."""

import re
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import lru_cache

from newsmill.transforms import hashing
from newsmill.transforms.settings import SplitSettings

UNDETERMINED = "und"
SPLITS = ("train", "val", "test")

_SPLIT_NAMES = {name: name for name in SPLITS} | dict.fromkeys(
    ("valid", "validation", "dev"), "val"
)
_LANGUAGE = re.compile(r"([a-z]{2,16})(?:[-_].*)?")
_UNIX_TIME = re.compile(r"[0-9]{9,13}(?:\.[0-9]*)?")
# As seconds this would be the year 5138, and as milliseconds it is 1973.
_FIRST_MILLISECOND = 1e11


@lru_cache(maxsize=1024)
def language(raw: str) -> str:
    """The primary tag, which is also safe as a folder name.

    >>> [language(raw) for raw in ("ja-JP", "DE", "", "../x")]
    ['ja', 'de', 'und', 'und']
    """
    tag = _LANGUAGE.fullmatch(raw.strip().lower())
    return tag[1] if tag else UNDETERMINED


def timestamp(raw: str) -> datetime | None:
    """ISO 8601, RFC 822 or Unix time, in UTC. A time without an offset is taken as UTC.

    >>> timestamp("Tue, 03 Mar 2026 09:30:00 +0900")
    datetime.datetime(2026, 3, 3, 0, 30)
    """
    for parse in (_unix_time, datetime.fromisoformat, parsedate_to_datetime):
        try:
            if moment := parse(raw.strip()):
                return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
        except (ValueError, OverflowError):
            continue
    return None


def _unix_time(raw: str) -> datetime | None:
    if not _UNIX_TIME.fullmatch(raw):
        return None
    number = float(raw)
    seconds = number / 1000 if number >= _FIRST_MILLISECOND else number
    return datetime(1970, 1, 1) + timedelta(seconds=seconds)


def named_split(raw: str) -> str | None:
    return _SPLIT_NAMES.get(raw.strip().lower())


def hashed_split(key: bytes, shares: SplitSettings) -> str:
    """`test` and `val` lie at opposite ends, so that resizing one leaves the other alone."""
    position = hashing.fraction(key)
    if position < shares.test:
        return "test"
    return "val" if position >= 1 - shares.val else "train"
