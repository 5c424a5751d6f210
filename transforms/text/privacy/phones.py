"""Phone numbers: international ones, and the national forms of six countries.

libphonenumber decides whether a number can exist. That is not enough, since in Germany and Austria
nearly any digits after a 0 can. So the grouping and the words before it count too.
"""

import re
from collections.abc import Iterator

import phonenumbers

from newsmill.transforms.text.privacy.surroundings import ENDS, STARTS, Span, before, is_amount

_REGIONS_WITH_A_ZERO = ("DE", "JP", "FR", "GB", "AT")

_GAP = r"(?: ?[/\-] ?|[ .]| ?\((?=[0-9]{1,5}\))|\) ?[/\-]? ?)"
_CANDIDATE = re.compile(
    rf"(?:{STARTS}|(?<=(?i:tel|fax))|(?<=[a-z])(?=[+(]))"
    rf"(?:\(?\+ ?\(?|\()?[0-9]{{1,15}}(?:{_GAP}[0-9]{{1,12}}){{0,7}}"
)
# Where a candidate that is long enough may start. It is several times faster to search for.
_OPENING = re.compile(r"[+(0-9][-+()0-9 ./]{6}")
_DIGITS = re.compile("[0-9]+")
_ENDS = re.compile(ENDS)
# What follows a whole number after a space is another one, as in 03-1234-5678 24 hours a day.
_WHOLE = re.compile(
    r"(?:0[0-9](?: [0-9]{2}){4}|0 ?8[0-9]{2}(?: [0-9]{2}){3}|.*?[ /)\-][0-9]{6,}|\+?[0-9]{10,}"
    r"|(?:\D*[0-9]){6,}[.\-)][0-9]{4})(?= )|.{9,}?(?= ?/ ?[0+]| ?\([1-9])"
)

_NORTH_AMERICAN = re.compile(
    r"(?:1[ .\-]?)?(?:\([2-9][0-9]{2}\)[ \-]?|[2-9][0-9]{2}[ .\-/])[0-9]{3}[ .\-][0-9]{4}"
)
_DOTTED = re.compile(r"0[0-9](?:\.[0-9]{2}){4}|0\.?8[0-9]{2}(?:\.[0-9]{2,3}){2,3}")
_AREA_CODE = re.compile(r"\(?(?:0[1-9]|0[ .]8[0-9]{2}[ .]|0 [0-9 ]{2,6}[/)])")
_DATE = re.compile(
    r"\(?[0-9]{2}(?P<gap>[./\-])[0-9]{1,2}(?P=gap)(?:[0-9]{4}(?![0-9])|[0-9]{2}(?![0-9./\-]))"
    r"|\(?[0-9]{2}[ ./\-](?:19|20)[0-9]{2} ?[/\-] ?(?:[0-9]{2}[./]|(?:19|20)?[0-9]{2}\Z)"
)
_HOURS = re.compile(r"0[0-9][0-5][05] ?- ?(?:[01][0-9]|2[0-4])[0-5][05]")
_THOUSANDS = re.compile(r"\+? ?[0-9]{1,3}(?:[ .][0-9]{3})+")
# The end of a parcel's or an account's number.
_IN_FOURS = re.compile(r"(?:[0-9]{4} ){2}[0-9]{4}\Z")
_PAIRS = re.compile(r"[0-9]{2}(?:[ \-]+[0-9]{2})+")

_PHONE_WORD = re.compile(
    r"(?:(?<![a-z])(?:t[eé]l|phones?|fon|fax|cell|mobile?|handy|portable|call(?:ing)?|dial"
    r"|contact(?:ed|er|ez)?|anrufen|appele[rz])(?![a-z])|t[eé]l[eé](?:ph|f)on|telefax|hotline"
    r"|helpline|whatsapp|rufnummer|rufen sie|mobilnummer|handynummer|durchwahl|joignable|joindre"
    r"|composez|numéro vert|電話|携帯|ダイヤル|連絡先|問い?合わ?せ|[☎☏℡📞])\D{0,24}\Z",
    re.IGNORECASE,
)
_CODE = (
    r"\b(?:is[bs]n(?:-?1[03])?|doi|ean|asin|az|aktenzeichen|[bp]lz|sku|sire[nt]|version)|型番|品番"
)
# These are also what one phones about.
_MATTER = (
    r"\b(?:id|order|invoice|patent|grant|serial|account|tracking|case|part|model|item|r[eé]f\w*"
    r"|konto|artikel|bestell|auftrags|rechnungs|kunden|steuer|serien|commande|facture|dossier)"
    r"|注文|口座|登録|特許|受付|管理|コード"
)
_NUMBER = r"[ .\-]*(?:number|no|nr|nummer|n°|番号)"
_CODE_WORD, _MATTER_WORD = (
    re.compile(rf"(?:{words})[ .:#(は]*\Z", re.IGNORECASE)
    for words in (f"(?:{_CODE})(?:{_NUMBER})?|(?:{_MATTER}){_NUMBER}", _MATTER)
)
_DRAW_WORD = re.compile(
    r"lott|loto|million|powerball|jackpot|winning|numbers|zahlen|tirage|numéros|combinaison|当[せ選]",
    re.IGNORECASE,
)


def phones(text: str) -> Iterator[Span]:
    """
    >>> text = "Am 01.02.2026 unter 030 1234567, 01 42 68 53 00 24h/24, ISBN 0306406152"
    >>> [text[start:end] for start, end in phones(text)]
    ['030 1234567', '01 42 68 53 00']
    """
    at = 0
    while opening := _OPENING.search(text, at):
        found = _CANDIDATE.match(text, opening.start())
        span = _longest(text, found) if found and len(found[0]) >= 7 else None
        at = span[1] if span else opening.start() + 1
        if span:
            yield span


def _longest(text: str, found: re.Match[str]) -> Span | None:
    """The longest start of a candidate that is a phone number."""
    start, last = found.span()
    if whole := _WHOLE.match(found[0]):
        last = start + whole.end()
    for group in reversed([*_DIGITS.finditer(text, start, last)]):
        number = text[start : group.end()]
        is_closed = number.count("(") == number.count(")")
        if is_closed and _ENDS.match(text, group.end()) and _is_phone(text, start, number):
            return start, group.end()
    return None


def _is_phone(text: str, start: int, number: str) -> bool:
    digits = "".join(_DIGITS.findall(number))
    is_international = "+" in number or digits.startswith("00")
    has_a_form = is_international or digits[0] == "0" or len(digits) in (10, 11)
    if not has_a_form or len(digits) < 7 or is_amount(text, start, start + len(number)):
        return False
    lead = before(text, start)
    if _CODE_WORD.search(lead) or (number == digits and _MATTER_WORD.search(lead)):
        return False
    is_announced = bool(_PHONE_WORD.search(lead))
    if is_international:
        return _is_international(number, digits, is_announced)
    if digits[0] != "0":
        is_plain = is_announced and number == digits and _exists(digits, "US")
        has_form = bool(_NORTH_AMERICAN.fullmatch(number))
        return is_plain or (has_form and (is_announced or _exists(digits, "US")))
    is_a_time = _DATE.match(number) or _HOURS.fullmatch(number)
    if is_a_time or (not is_announced and _is_other_number(text, start, number)):
        return False
    if "." in number and not _DOTTED.fullmatch(number) and not (is_announced and len(digits) > 9):
        return False
    # An extension may make a number longer.
    if not (7 if is_announced else 9) <= len(digits) <= (15 if "-" in number[-6:] else 13):
        return False
    return is_announced or any(_exists(digits, region) for region in _REGIONS_WITH_A_ZERO)


def _is_international(number: str, digits: str, is_announced: bool) -> bool:
    dialled = digits.removeprefix("00") if "+" not in number else digits
    is_like_a_sum = bool(_THOUSANDS.fullmatch(number)) or number.count(".") == 1
    if len(dialled) < (11 if is_like_a_sum and not is_announced else 9):
        return False
    if not is_announced and number == digits:
        return False
    try:
        parsed = phonenumbers.parse(f"+{dialled}")
    except phonenumbers.NumberParseException:
        return False
    is_sure = is_announced or ("+" in number and not is_like_a_sum)
    # Numbers are given out faster than the library learns of them.
    has_length = phonenumbers.is_possible_number_with_reason(parsed) == 0
    return phonenumbers.is_valid_number(parsed) or (is_sure and has_length)


def _is_other_number(text: str, start: int, number: str) -> bool:
    """Whether digits that open with a 0 are no phone's by their grouping."""
    groups = _DIGITS.findall(number)
    if len(groups) == 1:
        return not 10 <= len(number) <= 12
    if not _AREA_CODE.match(number) or len(groups[0]) > 6 or number.count("/") > 1:
        return True
    if _THOUSANDS.fullmatch(number) and re.search(r"[0-9] \Z", before(text, start, 2)):
        return True
    if _IN_FOURS.search(before(text, start, 10) + groups[0]):
        return True
    if _PAIRS.fullmatch(number):
        is_draw = groups[:5] == sorted(groups[:5]) and _DRAW_WORD.search(before(text, start, 150))
        return len(groups) != 5 or bool(is_draw)
    return any(len(group) == 1 for group in groups[2:-1])


def _exists(digits: str, region: str) -> bool:
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(digits, region))
    except phonenumbers.NumberParseException:
        return False
