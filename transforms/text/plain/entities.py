"""Character references. Only complete ones count: a parser would read `&region=` as `®ion=`."""

import html
import json
import re
from html.entities import html5

CUE = r"&(?:#|[A-Za-z0-9]+;|nbs|quo|hell?ip|[lr][sd]quo)|\\u201"

_REFERENCE = r"(?:[A-Za-z][A-Za-z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
_AMPERSAND = re.compile(rf"&({_REFERENCE})?")
_REPEATED_ESCAPE = re.compile(r"&(?:amp;)+")
_TWO_HALVES = re.compile(
    r"&#(5[56]\d{3}|[xX][dD][89abAB]\w\w);&#(5[67]\d{3}|[xX][dD][c-fC-F]\w\w);"
)

_CUT_ENTITY = re.compile(
    r"&(?:#[0-9]{0,7}|#x[0-9A-Fa-f]{0,6}|nbsp?|quot?|hell?ip|[lr][sd]quo?)"
    r"(?=\s?(?:\[?(?:…|\.\.\.)\]?)?\Z)"
)
_CUT_REACH = 20
_ESCAPED_QUOTE = re.compile(r"\\u201[89cd]\w|\w\\u201[89cd]")
_JSON_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4}|\\n)++")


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


def without_cut_entity(text: str) -> str:
    """Remove an entity in which an excerpt was cut off.

    >>> without_cut_entity("A screen of 14&#82…")
    'A screen of 14…'
    """
    cut = _CUT_ENTITY.search(text, max(0, len(text) - _CUT_REACH))
    return text[: cut.start()] + text[cut.end() :] if cut else text


def decode_json_escapes(text: str) -> str:
    r"""Decode the JSON escapes that embedded posts come with.

    Only in prose, which an escaped quotation mark next to a word gives away.

    >>> decode_json_escapes(r"\u201cIt\u2019s open\u201d"), decode_json_escapes(r"Type \u201c.")
    ('“It’s open”', 'Type \\u201c.')
    """
    if "\\u201" not in text or not _ESCAPED_QUOTE.search(text):
        return text
    # A post that was cut inside an emoji ends in half of one, which cannot be stored.
    return _JSON_ESCAPES.sub(
        lambda m: json.loads(f'"{m[0]}"').encode(errors="ignore").decode(), text
    )


def escape_other_ampersands(markup: str) -> str:
    """Escape each `&` that `decode_entities` would leave, so that a parser leaves it too."""
    if "&" not in markup:
        return markup
    markup = _TWO_HALVES.sub(_joined, markup)
    return _AMPERSAND.sub(lambda m: m[0] if _is_entity(m[1]) else "&amp;" + m[0][1:], markup)


def _joined(halves: re.Match[str]) -> str:
    """The character for two escaped UTF-16 halves, which is how Java and JavaScript write emoji."""
    try:
        units = [int(half[1:], 16) if half[0] in "xX" else int(half) for half in halves.groups()]
        return b"".join(unit.to_bytes(2) for unit in units).decode("utf-16-be")
    except ValueError:
        return halves[0]
