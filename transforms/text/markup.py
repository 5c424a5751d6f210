"""Telling markup from text that only looks like it, before a parser sees either.

An HTML5 parser takes `<QAで解説>` and `a<b holds` for tags, and lets an element that was left
open hide the rest of the article.
"""

import re
from collections import Counter

from newsmill.transforms.text.entities import escape_other_ampersands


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
READ_MORE_MARK = "data-read-more"

# The repetition is bounded, so that text full of `<a ="` costs linear time.
# A quote counts only if it ends where a value can, so that one left open swallows no text.
_ATTRIBUTES = r"""(?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+')(?=[\s/>])|=){0,200}+"""
_TAG = rf"<(?P<closing>/?)(?P<name>[A-Za-z][\w:-]*+)(?P<rest>(?:[\s/]{_ATTRIBUTES})?)>"
_UNENDED_TAG = r"""<(?:a|img|div|span|p)(?:\s+[\w-]+=(?:"[^"<>]*+"|(?=["'])[^\s<>]*+))++"""
_DECLARATION = r"<(?:!doctype|\?xml|!\[)[^<>]*+>"
_FLAGS = re.ASCII | re.IGNORECASE | re.DOTALL
_TAGS = re.compile(_TAG, _FLAGS)
_TOKENS = re.compile(rf"{_TAG}|(?P<debris>{_UNENDED_TAG}|{_DECLARATION})|<", _FLAGS)

_STARTS_WITH_VALUE = re.compile(r"\s+[\w:-]+\s*=", _FLAGS)
_PLAUSIBLE_ATTRIBUTES = re.compile(r"[\s/]*+(?:[\w-]++[\s/]*+)?(?:\Z|(?:[\w:-]++\s*+)?=)", _FLAGS)
_QUOTED_VALUE = re.compile(r"""\w=["']""")
_READ_MORE_CLASS = re.compile(r"""class=["'](?:[^"']* )?(?:more-link|screen-reader-text)[ "']""")

_CUT_TAG = re.compile(r"""<([a-z][a-z1-6]*+)\s+[\w:-]+=(?:["'][^<>]*+|[^\s<>]*+)\Z""", _FLAGS)
_CUT_NAME = re.compile(r"<(?:/[a-z1-6]*|([a-z1-6]+)(?: [a-z-]*)?)(?:\.\.\.|…)?\Z")
_ESCAPED_START = re.compile(r"\s*(?:<!\[CDATA\[\s*)?&lt;(?:!--|(?:p|div|img|a|figure)[ &])", _FLAGS)

# What looks like a tag inside these is none. Each is given by its opening and its end.
_OPAQUE = [
    (re.compile(opening, _FLAGS), re.compile(end, _FLAGS))
    for opening, end in [
        ("<!--", "-->"),
        *((rf"<{name}(?:\s[^<>]*+)?(?<!/)>", rf"</{name}\s*>") for name in sorted(SCRIPTS)),
    ]
]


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


def opens_with_escaped_markup(text: str) -> bool:
    """If so, the article is escaped, and any real tags were added by a feed service."""
    return _ESCAPED_START.match(text) is not None


def well_formed(markup: str) -> str:
    """HTML in which the parser will take only real tags and entities for such.

    >>> well_formed('<p><QA>a<b &copy=2</p><img src="ht')
    '<p>&lt;QA>a&lt;b &amp;copy=2</p>'
    """
    if "<![CDATA[" in markup:
        markup = markup.replace("<![CDATA[", "").replace("]]>", "")
    for opening, end in _OPAQUE:
        markup = _without_spans(markup, opening, end)
    cut = _CUT_TAG.search(markup) or _CUT_NAME.search(markup)
    if cut and (cut[1] is None or cut[1].lower() in _KNOWN):
        markup = markup[: cut.start()]
    markup = escape_other_ampersands(markup)
    closed = _closed_later(markup)
    return _TOKENS.sub(lambda token: _rewritten(token, token.start() in closed), markup)


def _without_spans(markup: str, opening: re.Pattern[str], end: re.Pattern[str]) -> str:
    kept, position = [], 0
    while opened := opening.search(markup, position):
        ended = end.search(markup, opened.end())
        # With no end it was cut off, unless the article goes on and so only mentions it.
        if not ended and "</" in markup[opened.end() :]:
            break
        kept.append(markup[position : opened.start()])
        position = ended.end() if ended else len(markup)
    return "".join([*kept, markup[position:]])


def _closed_later(markup: str) -> set[int]:
    """Where the opening tags start that have a closing one."""
    unmatched: Counter[str] = Counter()
    starts = set()
    for tag in reversed(list(_TAGS.finditer(markup))):
        name = tag["name"].lower()
        if tag["closing"]:
            unmatched[name] += 1
        elif unmatched[name] and not tag["rest"].endswith("/"):
            unmatched[name] -= 1
            starts.add(tag.start())
    return starts


def _rewritten(token: re.Match[str], is_closed: bool) -> str:
    if not token["name"]:
        return "" if token["debris"] else "&lt;"
    closing, name, rest = token["closing"], token["name"].lower(), token["rest"]
    is_tag = (
        closing
        or is_closed
        or rest.strip() == "/"
        or _QUOTED_VALUE.search(rest)
        or (name in _KNOWN and name not in SCRIPTS and _PLAUSIBLE_ATTRIBUTES.match(rest))
    )
    if not is_tag:
        return "&lt;" + token[0][1:]
    if name in SCRIPTS or (name in EMBEDS and not closing and not is_closed):
        return ""
    # Attributes are left out: the parser would read a quote left open to the next one.
    mark = f" {READ_MORE_MARK}" if is_closed and _READ_MORE_CLASS.search(rest) else ""
    tag = f"<{closing}{name}{mark}>"
    # Outside a table the parser ignores cells, which would join their words.
    return " " + tag if name in CELLS or name == "tr" else tag
