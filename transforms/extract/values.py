"""The small fields of a row: language, date and split."""

import re
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import lru_cache

from newsmill.transforms.corpus.splits import SPLITS
from newsmill.transforms.text.fold import fold_letters

UNDETERMINED = "und"

_SPLIT_NAMES = {name: name for name in SPLITS} | dict.fromkeys(
    ("valid", "validation", "dev"), "val"
)
_LANGUAGE = re.compile(r"([a-z]{2,16})(?:[-_].*)?")
_UNIX_TIME = re.compile(r"(?:[0-9]{9,10}|[0-9]{13})(?:\.[0-9]*)?")
_ISO_8601 = re.compile(r"[0-9]{4}-?[0-9]{2}-?[0-9]{2}(?:[Tt ].*)?")
# The parser for these would pass over a "PM", or a zone that it does not know.
_RFC_822 = re.compile(
    r"((?:\w+,? )?\d\d? \w+ \d{2,4} \d\d?:\d\d(?::\d\d)?)"
    r"(?: (?:(?:GMT)?([+-]\d\d):?(\d\d)|(GMT|UTC?|Z|[ECMP][SD]T)))?"
)
# As seconds this would be the year 5138, and as milliseconds it is 1973.
_FIRST_MILLISECOND = 1e11


@lru_cache(maxsize=1024)
def language(raw: str) -> str:
    """The primary tag, which is also safe as a folder name.

    >>> [language(raw) for raw in ("ja-JP", "DE", "", "../x")]
    ['ja', 'de', 'und', 'und']
    """
    tag = _LANGUAGE.fullmatch(fold_letters(raw).strip())
    return tag[1] if tag else UNDETERMINED


def timestamp(raw: str) -> datetime | None:
    """ISO 8601, RFC 822 or Unix time, in UTC. A time without an offset is taken as UTC.

    >>> timestamp("Tue, 03 Mar 2026 09:30:00 +0900")
    datetime.datetime(2026, 3, 3, 0, 30)
    """
    try:
        moment = _parsed(raw.strip())
        return moment.astimezone(UTC).replace(tzinfo=None) if moment and moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None


def _parsed(raw: str) -> datetime | None:
    if _ISO_8601.fullmatch(raw):
        return datetime.fromisoformat(raw.replace(" UTC", "Z"))
    if mail := _RFC_822.fullmatch(raw):
        local, *zone = mail.groups("")
        return parsedate_to_datetime(f"{local} {''.join(zone)}")
    if _UNIX_TIME.fullmatch(raw):
        number = float(raw)
        seconds = number / 1000 if number >= _FIRST_MILLISECOND else number
        return datetime(1970, 1, 1) + timedelta(seconds=seconds)
    return None


def named_split(raw: str) -> str | None:
    return _SPLIT_NAMES.get(raw.strip().lower())
