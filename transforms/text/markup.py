"""Telling markup from text that only looks like it, before a parser sees either.

An HTML5 parser takes `<QAで解説>` and `a<b holds` for tags, and `&region=` for `®ion=`.
"""

import html
import re
from html.entities import html5


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


BLOCKS = _names(
    "address article aside blockquote br caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p "
    "pre section summary table tr ul"
)
CELLS = _names("td th")
CODE = _names("code kbd pre samp tt")
SCRIPTS = _names("script style")
READINGS = _names("rp rt")
EMBEDS = _names(
    "audio button canvas iframe noscript object select svg template textarea title video"
)
_OTHERS = _names(
    "a abbr acronym area b base bdi bdo big blink body cite col colgroup data del dfn em embed "
    "font head html i img input ins label link map mark marquee meta nobr optgroup option param "
    "picture q rb ruby s small source span strike strong sub sup tbody tfoot thead time "
    "track u var wbr"
)
_KNOWN = BLOCKS | CELLS | CODE | SCRIPTS | READINGS | EMBEDS | _OTHERS
_OFTEN_UNCLOSED = _names("br hr p")
_HIDE_WHEN_OPEN = SCRIPTS | EMBEDS
READ_MORE_MARK = "data-read-more"

# The repetition is bounded, so that text full of `<a ="` costs linear time.
# A quote counts only if it ends where a value can, so that one left open swallows no text.
_ATTRIBUTES = r"""(?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+')(?=[\s/>])|=){0,200}+"""
_TAG = rf"<(?P<closing>/?)(?P<name>[A-Za-z][\w:-]*+)(?P<rest>(?:[\s/]{_ATTRIBUTES})?)>"
_TAGS = re.compile(_TAG, re.ASCII)
_UNENDED_TAG = r"""<(?:a|img|div|span|p)(?:\s+[\w-]+=(?:"[^"<>]*+"|[^\s<>]*+))++"""
_TOKENS = re.compile(
    rf"{_TAG}|(?P<unended>{_UNENDED_TAG})|(?P<aside><!--|<!doctype|<\?xml|<!\[)|<",
    re.ASCII | re.IGNORECASE,
)
_READ_MORE_CLASS = re.compile(r"""class=["'](?:[^"']* )?(?:more-link|screen-reader-text)[ "']""")
_STARTS_WITH_VALUE = re.compile(r"\s+[\w:-]+\s*=", re.ASCII)
_QUOTED_VALUE = re.compile(r"""\w=["']""")
_CUT_TAG = re.compile(r"<([A-Za-z][A-Za-z1-6]*+)\s+[\w:-]+=[^<>]*+\Z", re.ASCII)
_CUT_NAME = re.compile(r"<(?:/[a-z1-6]*|([a-z1-6]+)(?: [a-z-]*)?)(?:\.\.\.|…)?\Z")

_REFERENCE = r"(?:[A-Za-z][A-Za-z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
_AMPERSAND = re.compile(rf"&({_REFERENCE})?")
_ENTITY = re.compile(rf"&({_REFERENCE})")
_REPEATED_ESCAPE = re.compile(r"&(?:amp;)+")


def _is_entity(reference: str | None) -> bool:
    return reference is not None and (reference[0] == "#" or reference in html5)


def decode_entities(text: str) -> str:
    """Undo one level of escaping, of complete entities only.

    >>> decode_entities("K&auml;lte &amp;amp; ?a=1&region=north")
    'Kälte &amp; ?a=1&region=north'
    """
    return _ENTITY.sub(lambda m: html.unescape(m[0]) if _is_entity(m[1]) else m[0], text)


def decode_leftover_entities(text: str) -> str:
    """Undo escaping however often it was applied.

    >>> decode_leftover_entities("it&amp;amp;#8217;s")
    'it’s'
    """
    return decode_entities(_REPEATED_ESCAPE.sub("&", text)) if "&" in text else text


def has_markup(text: str) -> bool:
    """Whether a field is HTML. A bare `<div>` is more likely a mention than markup.

    >>> [has_markup(text) for text in ("a<br>b", "<b>a</b>", "Use <div> if a<b or c>d")]
    [True, True, False]
    """
    if "<" not in text:
        return False
    for tag in _TAGS.finditer(text):
        name, rest = tag["name"].lower(), tag["rest"]
        if name.rpartition(":")[2] in _KNOWN and (
            tag["closing"]
            or _STARTS_WITH_VALUE.match(rest)
            or (name in _OFTEN_UNCLOSED and not rest.strip(" /"))
        ):
            return True
    cut = _CUT_TAG.search(text)
    if cut and cut[1].lower() in _KNOWN:
        return True
    return "<![CDATA[" in text or 0 <= text.find("<!--") < text.rfind("-->")


def well_formed(markup: str) -> str:
    """HTML in which the parser will take only real tags and entities for such.

    >>> well_formed('<p><QA>a<b &copy=2</p><img src="ht')
    '<p>&lt;QA>a&lt;b &amp;copy=2</p>'
    """
    if "<![CDATA[" in markup:
        markup = markup.replace("<![CDATA[", "").replace("]]>", "")
    cut = _CUT_TAG.search(markup) or _CUT_NAME.search(markup)
    if cut and (cut[1] is None or cut[1].lower() in _KNOWN):
        markup = markup[: cut.start()]
    closed = {name.lower() for closing, name, _ in _TAGS.findall(markup) if closing}
    markup = _AMPERSAND.sub(lambda m: m[0] if _is_entity(m[1]) else "&amp;" + m[0][1:], markup)
    return _TOKENS.sub(lambda token: _rewritten(token, closed), markup)


def _rewritten(token: re.Match[str], closed: set[str]) -> str:
    if token["aside"]:
        return token[0]
    if not token["name"]:
        return "" if token["unended"] else "&lt;"
    name, rest = token["name"].lower(), token["rest"]
    self_closed = rest.endswith("/")
    is_tag = (
        name in closed
        or (self_closed and not rest.strip(" /"))
        or _QUOTED_VALUE.search(rest)
        or (name in _KNOWN and (not rest.strip() or _STARTS_WITH_VALUE.match(rest)))
    )
    if not is_tag:
        return "&lt;" + token[0][1:]
    # Left open, these would hide the rest of the article. An open script was cut off.
    if name in _HIDE_WHEN_OPEN and (self_closed or not (name in closed or name in SCRIPTS)):
        return ""
    # Attributes are left out: the parser would read a quote left open to the next one.
    mark = f" {READ_MORE_MARK}" if rest and _READ_MORE_CLASS.search(rest) else ""
    tag = f"<{token['closing']}{name}{mark}>"
    # Outside a table the parser ignores cells, which would join their words.
    return " " + tag if name in CELLS or name == "tr" else tag
