"""IBANs and the numbers of payment cards."""

import re
from collections.abc import Iterator

from stdnum import iban, luhn

from newsmill.transforms.text.privacy.surroundings import ENDS, STARTS, Span, is_amount

_COUNTRY = re.compile(r"(?:(?<![A-Za-z0-9])|(?<=IBAN))[A-Za-z]{2} ?\Z")
_IBAN_REST = re.compile(r"(?:[ \-]?[A-Za-z0-9]){11,30}")
_IBAN_END = re.compile(r"[0-9A-Za-z](?![0-9a-z])")
_LEAST_IBAN_DIGITS = 8
# A search is several times faster if its pattern opens with a set of characters.
_CHECK_DIGITS = re.compile(
    rf"[0-9](?<![0-9].)[0-9](?=[ \-]?\w)(?=(?:[A-Za-z \-]{{0,60}}+[0-9]){{{_LEAST_IBAN_DIGITS}}})"
)

# The ranges of Visa, Mastercard, American Express, Diners, JCB, Discover and UnionPay.
_ISSUER = r"(?=4|5[1-5]|2(?:2[2-9]|[3-6]|7[0-2])|3[04-9]|6(?:011|2|4[4-9]|5))"
_CARD = re.compile(
    rf"{STARTS}{_ISSUER}(?:[0-9]{{4}}(?P<gap>[ \-]?)(?:[0-9]{{4}}(?P=gap)){{2}}[0-9]{{4}}"
    rf"|3[0-9]{{3}}(?P<other_gap>[ \-]?)[0-9]{{6}}(?P=other_gap)[0-9]{{4,5}}){ENDS}"
)
_IN_A_TABLE = re.compile(r"(?<=[0-9]{4} )|.{19}(?: [0-9]{4}){2}")


def ibans(text: str) -> Iterator[Span]:
    """
    >>> list(ibans("IBAN DE89 3704 0044 0532 0130 00 BIC X, not DE89 3704 0044 0532 0130 01"))
    [(5, 32)]
    """
    for check in _CHECK_DIGITS.finditer(text):
        if not (country := _COUNTRY.search(text, max(0, check.start() - 3), check.start())):
            continue
        rest = _IBAN_REST.match(text, check.end())
        if not rest or sum(map(str.isdigit, rest[0])) < _LEAST_IBAN_DIGITS:
            continue
        # Each country has its own length, and a word may follow.
        for group in _IBAN_END.finditer(text, check.end(), rest.end() + 1):
            if iban.is_valid(text[country.start() : group.end()], check_country=False):
                yield country.start(), group.end()
                break


def cards(text: str) -> Iterator[Span]:
    """
    >>> list(cards("4111 1111 1111 1111, not 4111 1111 1111 1112 or 2019 2020 2021 2022"))
    [(0, 19)]
    """
    for found in _CARD.finditer(text):
        # One row of numbers in ten has the checksum.
        is_in_a_row = found["gap"] == " " and _IN_A_TABLE.match(text, found.start())
        is_number = is_in_a_row or is_amount(text, *found.span())
        if not is_number and luhn.is_valid(re.sub(r"\D", "", found[0])):
            yield found.span()
