"""Dates as feeds, databases and spreadsheets spell them. What is not certain is not read."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pyarrow as pa

from newsmill.transforms.base.columns.texts import are_filled, by_value, matching, replaced
from newsmill.transforms.text.fold import fold_letters

ORDERS = ("day-first", "month-first")

_MONTH_NAMES = """
    january januar jänner janvier, february februar février fevrier, march märz maerz mrz mars,
    april avril, may mai, june juni juin, july juli juillet, august août aout,
    september septembre, october oktober octobre, november novembre,
    december dezember décembre decembre
"""
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES.split(","), 1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"
}
# In hours. Names that several zones share, such as IST, are left out; RFC 822 fixes America's.
_ZONES = {"": 0, "z": 0, "ut": 0, "utc": 0, "gmt": 0, "bst": 1, "jst": 9, "kst": 9}
_ZONES |= {"cet": 1, "mez": 1, "cest": 2, "mesz": 2, "eet": 2, "eest": 3, "aest": 10, "aedt": 11}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
# Release 0.1 left dates in these empty, which `former_ids` has to know.
LATER_ZONES = {"met": 1, "mest": 2, "metdst": 2, "hnec": 1, "haec": 2, "oez": 2, "oesz": 3}
LATER_ZONES |= {"wet": 0, "west": 1, "wez": 0, "wesz": 1, "sast": 2, "msk": 3, "hkt": 8, "sgt": 8}
LATER_ZONES |= {"awst": 8, "nzst": 12, "nzdt": 13, "hst": -10, "akst": -9, "akdt": -8, "brt": -3}
_ZONES |= LATER_ZONES
_YEARS_BEFORE_ERA = {"令和": 2018, "平成": 1988, "昭和": 1925}

_SECONDS = pa.timestamp("s")
_USUAL = r"^(?:19[89]|20\d)\d-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d{1,6})?"
_ISO_8601 = re.compile(r"[0-9]{4}-?[0-9]{2}-?[0-9]{2}(?:[Tt ].*)?")
_NUMBER = re.compile(r"[0-9]{5,19}(?:[.,][0-9]*)?")
_COMPACT = re.compile(r"(?:19|20)[0-9]{10}(?:[0-9]{2})?")
_ERA = re.compile(rf"({'|'.join(_YEARS_BEFORE_ERA)}) ?(\d\d?|元)")
_UNORDERED = re.compile(r"([0-9]{1,2})[/-]([0-9]{1,2})[/-]([0-9]{4}|[0-9]{2})(?![0-9])")
_WEEKDAY = r"(?:[^\W\d]{2,10}\.?,? )?"
_DAY, _NAME, _YEAR = r"(?P<d>\d\d?)(?:st|nd|rd|th|er|\.)?", r"(?P<m>[^\W\d]+)\.?", r"(?P<y>\d{4})"
_CLOCK = (
    r"(?:(?:t|,? (?:at |um |à |- )?|)(?P<early>午前|午後)? ?(?P<h>\d\d?) ?[:h時] ?"
    r"(?:(?P<min>\d\d?)(?:分|(?=:)|\b|(?=[a-z])):?(?:(?P<s>\d\d?)(?P<part>[.,]\d+)?秒?)?)?"
    r" ?(?P<late>[ap]\.?m\.?)?(?: ?uhr)?)?"
)
_ZONE = r" ?(?P<zone>[a-z]*) ?(?:(?P<hours>[+-]\d\d?):?(?P<minutes>\d\d)?(?: [a-z]+)?)?(?: \(.*\))?"
_SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        rf"{_WEEKDAY}{_DAY}[ -]{_NAME},?[ -](?P<y>\d{{4}}|\d\d)(?!\d){_CLOCK}{_ZONE}",
        rf"{_WEEKDAY}{_YEAR} ?[-/.年] ?(?P<m>\d\d?) ?[-/.月] ?(?P<d>\d\d?)(?!\d)日?"
        rf"(?: ?\(\w+\)| ?\w曜日)?{_CLOCK}{_ZONE}",
        rf"{_WEEKDAY}(?P<d>\d\d?)\. ?(?P<m>\d\d?)\. ?(?P<y>\d{{4}}|\d\d)(?!\d){_CLOCK}{_ZONE}",
        rf"{_WEEKDAY}{_NAME} {_DAY},? {_YEAR}{_CLOCK}{_ZONE}",
        rf"{_WEEKDAY}{_NAME} {_DAY}{_CLOCK}{_ZONE} {_YEAR}",
    )
]


def timestamp(raw: str) -> datetime | None:
    """Parse a date to UTC, or give None. A time without a zone is taken to be in UTC.

    >>> timestamp("Tue, 03 Mar 2026 09:30:00 +0900"), timestamp("01/02/2026")
    (datetime.datetime(2026, 3, 3, 0, 30), None)
    """
    raw = raw.strip()
    try:
        moment = _iso(raw) or (_from_number(raw) if _NUMBER.fullmatch(raw) else _from_text(raw))
        return moment.astimezone(UTC).replace(tzinfo=None) if moment and moment.tzinfo else moment
    except (ValueError, OverflowError, KeyError):
        return None


def timestamps(raw: pa.Array) -> pa.Array:
    """The `timestamp` of each text, to the second, which is all that most formats keep."""
    moments, unread = pa.nulls(len(raw), _SECONDS), are_filled(raw)
    for pattern, zone in ((f"{_USUAL}$", None), (rf"{_USUAL}(?:Z|[+-]\d\d(?::?\d\d)?)$", "UTC")):
        usual = matching(raw, pattern) if unread.any() else unread
        # It refuses all of them for one 30 February.
        with suppress(pa.ArrowInvalid):
            exact = raw.filter(usual).cast(pa.timestamp("us", zone))
            moments = replaced(moments, usual, exact.cast(_SECONDS, safe=False))
            unread = unread & ~usual
    return replaced(moments, unread, by_value(_to_the_second, raw.filter(unread), _SECONDS))


def _to_the_second(raw: str) -> datetime | None:
    moment = timestamp(raw)
    return moment and moment.replace(microsecond=0)


def is_ambiguous(raw: str) -> bool:
    """Whether a date can be read only once `source.date_order` is set."""
    return not timestamp(raw) and any(timestamp(in_order(raw, order)) for order in ORDERS)


def needs_order(raw: str) -> bool:
    """Whether a date has the shape in which some countries put the day first, some the month."""
    return _UNORDERED.match(raw) is not None


def shared_order(dates: Iterable[str]) -> str:
    """The one order of day and month that the dates show, or "" if they show none or both.

    One 13/02/2026 in a file tells how to read its 01/02/2026.
    """
    orders = set(map(_evident_order, dates)) - {""}
    return orders.pop() if len(orders) == 1 else ""


def _evident_order(raw: str) -> str:
    """The order that a date shows by itself, if any. 26/03/01 shows none: it may be Japanese.

    >>> [_evident_order(raw) for raw in ("13/02/2026", "2/13/26", "01/02/2026", "26/03/01")]
    ['day-first', 'month-first', '', '']
    """
    if found := _UNORDERED.match(raw):
        first, second = int(found[1]), int(found[2])
        if first <= 12 < second:
            return "month-first"
        if second <= 12 < first and len(found[3]) == 4:
            return "day-first"
    return ""


def in_order(raw: str, order: str) -> str:
    """The same date, spelled so that day and month cannot be mixed up."""
    found = _UNORDERED.match(raw)
    if not found or not order:
        return raw
    day, month = (found[1], found[2]) if order == "day-first" else (found[2], found[1])
    return f"{day}.{month}.{found[3]}{raw[found.end() :]}"


def _iso(raw: str) -> datetime | None:
    try:
        return datetime.fromisoformat(raw) if _ISO_8601.fullmatch(raw) else None
    except ValueError:
        return None


def _from_number(raw: str) -> datetime | None:
    if _COMPACT.fullmatch(raw):
        return datetime.fromisoformat(f"{raw[:8]}T{raw[8:]}")
    number = float(raw.replace(",", "."))
    # Excel counts days from the end of 1899, and SQLite from 4713 BC.
    for days in (number - 25_569, number - 2_440_587.5):
        if 3_650 <= days < 47_500:
            return datetime(1970, 1, 1) + timedelta(seconds=round(days * 86_400))
    if number < 1e8:
        return None
    # As seconds 1e11 would be the year 5138, and as milliseconds it is 1973.
    while number >= 1e11:
        number /= 1000
    return datetime(1970, 1, 1) + timedelta(seconds=number)


def _from_text(raw: str) -> datetime | None:
    if len(raw) > 100:
        return None
    text = " ".join(fold_letters(raw).split())
    same = _UNORDERED.match(text)
    is_same = same and int(same[1]) == int(same[2]) and len(same[3]) == 4
    text = in_order(text, "day-first" if is_same else _evident_order(text))
    if era := _ERA.match(text):
        text = f"{_YEARS_BEFORE_ERA[era[1]] + int(era[2].replace('元', '1'))}{text[era.end() :]}"
    found = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if not found:
        return None
    group = found.groupdict("")
    year, hour = int(group["y"]), int(group["h"] or 0)
    if len(group["y"]) == 2:
        year += 2000 if year < 69 else 1900
    if half := group["early"] or group["late"]:
        hour = hour % 12 + (12 if half.startswith(("p", "午後")) else 0)
    month = int(group["m"]) if group["m"].isdigit() else _MONTHS[group["m"]]
    local = datetime(
        year, month, int(group["d"]), hour, int(group["min"] or 0), int(group["s"] or 0)
    )
    offset = timedelta(hours=_ZONES[group["zone"]])
    if hours := group["hours"]:
        offset = timedelta(hours=int(hours), minutes=int(hours[0] + (group["minutes"] or "0")))
    return local - offset + timedelta(seconds=float(group["part"].replace(",", ".") or 0))
