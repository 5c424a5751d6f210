"""The form in which links are compared."""

import re
from urllib.parse import unquote

_ADDRESS = re.compile(
    r"(?:(?:https?:)?//(?:www\.)?(?P<host>[^/?#]*))?"
    r"(?P<path>[^?#]*)(?:\?(?P<query>[^#]*))?(?:#(?P<fragment>.*))?",
    re.IGNORECASE | re.DOTALL,
)
# Most links, for which the full rule takes five times as long.
_PLAIN = re.compile(r"https?://(?:www\.)?+([a-z0-9.-]*+(?:/[!\"$'->@-~]*+)?)")
# Feeds number the revisions of one story with a bare digit or two.
_ENTRY = re.compile(r"(?=.{3})(?=.*\d)[^=]*")
_TRACKING = re.compile(
    r"(?:(?:utm|at|ns|wt|mc|pk|mtm)_[^=]*|wt\.[^=]*|ito|xtor|ftag|maca|srcref|srnd|ocid|cmpid|ncid"
    r"|fbclid|gclid|msclkid|igshid)(?:=|\Z)"
    # These names may also identify the article, so their value decides.
    r"|(?:ref|src|source|from|mod|feed|via)=(?:rss|atom|feed)|rss(?:=1)?\Z",
    re.IGNORECASE,
)


def named_entry(link: str) -> str:
    """A link's fragment if it can name one entry of a page, and otherwise "".

    >>> [named_entry(f"//a.example/diary{end}") for end in ("#p12", "#ref=rss", "#0", "#comments")]
    ['p12', '', '', '']
    """
    fragment = link.strip().partition("#")[2]
    return fragment if _ENTRY.fullmatch(fragment) else ""


def typed_link(text: str) -> str:
    """The canonical form of a link that a user has typed, or "" if the text is no link.

    >>> typed_link("www.a.example/7/"), typed_link("7")
    ('a.example/7', '')
    """
    return canonical_link(text if "//" in text else f"//{text}") if "/" in text else ""


def canonical_link(link: str) -> str:
    """The form of a link by which it is compared with others.

    It folds scheme, `www`, the host's case and percent-encoding, and drops tracking and fragments.

    >>> canonical_link("http://WWW.A.example/caf%C3%A9/?utm_source=rss&id=7#ref=rss")
    'a.example/café?id=7'
    """
    if plain := _PLAIN.fullmatch(link):
        return plain[1].rstrip("/")
    address = _ADDRESS.fullmatch(link.strip().replace("&amp;", "&"))
    assert address, "every part of the pattern is optional"
    host, path, query, fragment = address.groups("")
    canonical = host.lower().removesuffix(":80").removesuffix(":443") + path.rstrip("/")
    if kept := sorted(pair for pair in query.split("&") if pair and not _TRACKING.match(pair)):
        canonical += "?" + "&".join(kept)
    # Single-page sites put the article's path here.
    if fragment.startswith(("!", "/")):
        canonical += "#" + fragment
    if "%" in canonical:
        # Bytes that are not UTF-8 (Shift_JIS paths) must stay distinct.
        return unquote(canonical, errors="backslashreplace")
    return canonical
