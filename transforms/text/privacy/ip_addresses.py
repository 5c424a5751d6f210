"""Public IP addresses. Private, loopback and documentation ranges name nobody."""

import re
from collections.abc import Iterator
from ipaddress import ip_address

from newsmill.transforms.text.privacy.surroundings import Span, before, is_amount

_V4 = re.compile(
    r"(?<![0-9A-Za-z_#$€£¥])(?<![0-9]\.)(?<![0-9A-Za-z]-)(?:[0-9]{1,3}\.){3}[0-9]{1,3}"
    r"(?![0-9a-z_]|\.[0-9]|,[0-9]{1,2}(?![0-9.])|-[A-Za-z0-9]+(?![A-Za-z0-9]|\.[0-9]))"
)
_V6 = re.compile(
    r"(?<![0-9A-Za-z])(?<![0-9A-Fa-f]:)[23][0-9A-Fa-f]{3}(?::{1,2}[0-9A-Fa-f]{1,4}){2,7}"
    r"(?![0-9A-Fa-z]|:[0-9A-Fa-f])"
)
_NETWORK_WORD = re.compile(
    r"(?<![a-z])(?:ips?|ipv4|dns|ping|nameserver|resolver|address(?:es)?|adressen?|adresses)"
    r"(?![a-z])|アドレス|://\Z",
    re.IGNORECASE,
)
_VERSION_WORD = re.compile(
    r"(?:version(?:s|en|snummer)?|\bv(?:er)?|build|firmware|release|update|patch|hotfix|driver|treiber|pilote"
    r"|chrome|chromium|edge|firefox|opera"
    r"|section|chapter|clause|abschnitt|kapitel|ziffer|chapitre|§|\bec|バージョン|ファームウェア|ビルド)"
    r"[ .:(「はがをの]*\Z|[a-z]/\Z",
    re.IGNORECASE,
)


def ip_addresses(text: str) -> Iterator[Span]:
    """
    >>> text = "93.184.216.34, 2606:4700::1111; not 192.168.0.1, 4.1.2.3 or 3.125.250.100 Euro"
    >>> [text[start:end] for start, end in ip_addresses(text)]
    ['93.184.216.34', '2606:4700::1111']
    """
    for found in _V4.finditer(text):
        if _is_public(found[0]) and not _is_other_number(text, found):
            yield found.span()
    yield from (found.span() for found in _V6.finditer(text) if _is_public(found[0]))


def _is_public(candidate: str) -> bool:
    try:
        address = ip_address(candidate)
    except ValueError:
        return False
    return address.is_global and not address.is_multicast


def _is_other_number(text: str, found: re.Match[str]) -> bool:
    lead = before(text, found.start())
    if _VERSION_WORD.search(lead) or is_amount(text, *found.span()):
        return True
    # Few addresses have three numbers that small, and nearly all versions and sections do.
    first, second, third, last = map(int, found[0].split("."))
    is_like_a_version = first < 40 and second < 25 and min(third, last) < 25
    return is_like_a_version and not _NETWORK_WORD.search(lead)
