"""Character references. Only complete ones count: a parser would read `&region=` as `®ion=`."""

import html
import re
from html.entities import html5

_REFERENCE = r"(?:[A-Za-z][A-Za-z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
_AMPERSAND = re.compile(rf"&({_REFERENCE})?")
_REPEATED_ESCAPE = re.compile(r"&(?:amp;)+")
_TWO_HALVES = re.compile(
    r"&#(5[56]\d{3}|[xX][dD][89abAB]\w\w);&#(5[67]\d{3}|[xX][dD][c-fC-F]\w\w);"
)


def _is_entity(reference: str | None) -> bool:
    return reference is not None and (reference[0] == "#" or reference in html5)


def decode_entities(text: str) -> str:
    """Undo one level of escaping.

    >>> decode_entities("K&auml;lte &amp;amp; &#55357;&#56832; ?a=1&region=north")
    'Kälte &amp; 😀 ?a=1&region=north'
    """
    text = _TWO_HALVES.sub(_joined, text)
    return _AMPERSAND.sub(lambda m: html.unescape(m[0]) if _is_entity(m[1]) else m[0], text)


def decode_leftover_entities(text: str) -> str:
    """Undo escaping however often it was applied.

    >>> decode_leftover_entities("it&amp;amp;#8217;s")
    'it’s'
    """
    return decode_entities(_REPEATED_ESCAPE.sub("&", text)) if "&" in text else text


def escape_other_ampersands(markup: str) -> str:
    """Leave a parser only the entities that `decode_entities` would decode."""
    markup = _TWO_HALVES.sub(_joined, markup)
    return _AMPERSAND.sub(lambda m: m[0] if _is_entity(m[1]) else "&amp;" + m[0][1:], markup)


def _joined(halves: re.Match[str]) -> str:
    """Java and JavaScript escape an emoji as its two UTF-16 halves."""
    try:
        units = [int(half[1:], 16) if half[0] in "xX" else int(half) for half in halves.groups()]
        return b"".join(unit.to_bytes(2) for unit in units).decode("utf-16-be")
    except ValueError:
        return halves[0]
