"""HTML cut down to its text and the tags that shape it, which is all that the parser gets.

Left to itself, the parser lets an element that was left open hide the rest of the article, and
takes quadratic time on deep nesting.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from newsmill.transforms.text.plain.elements import (
    BLOCKS,
    CELLS,
    CODE,
    EMBEDS,
    KNOWN,
    RUBY,
    SCRIPTS,
)
from newsmill.transforms.text.plain.entities import escape_other_ampersands
from newsmill.transforms.text.plain.markup import AFTER_BRACKET, FLAGS, without_cut_tag

_SHAPING = BLOCKS | CODE | RUBY | {"sub", "sup"}
# The parser moves text out of a table without cells, and ignores rows outside a table.
_STAND_INS = dict.fromkeys(("caption", "table", "tr"), "div")
# A fragment ends at the next block after the first number of tags, or else at the second.
_TAGS_IN_A_FRAGMENT = 1000
_MOST_TAGS_IN_A_FRAGMENT = 4000

_UNENDED_TAG = r"""(?:a|img|div|span|p)(?:\s+[\w-]+=(?:"[^"<>]*+"|(?=["'])[^\s<>]*+))++"""
_DECLARATION = r"(?:!doctype|\?xml|!\[)[^<>]*+>"
_TOKENS = re.compile(rf"<(?:{AFTER_BRACKET}|(?P<debris>{_UNENDED_TAG}|{_DECLARATION})|)", FLAGS)

_USUAL_TAG = re.compile(r'<(/?[a-z1-6]++)(?: [a-z-]++="[^"]*+"){0,40}+ ?/?>')
_LEFT_OF_TAG = {
    closing + name: f"<{closing}{_STAND_INS.get(name, name)}>"
    if name in _SHAPING
    else " " * (name in CELLS)
    for name in KNOWN - EMBEDS - SCRIPTS
    for closing in ("", "/")
}

_PLAUSIBLE_ATTRIBUTES = re.compile(r"[\s/]*+(?:[\w-]++[\s/]*+)?(?:\Z|(?:[\w:-]++\s*+)?=)", FLAGS)
_QUOTED_VALUE = re.compile(r"""\w=["']""")
_READ_MORE_CLASS = re.compile(r"""class=["'](?:[^"']* )?(?:more-link|screen-reader-text)[ "']""")

# What looks like a tag inside these is none. Each is given by its opening and its end.
_ANY_OPAQUE = re.compile(f"<(?:!--|{'|'.join(sorted(SCRIPTS))})", FLAGS)
_OPAQUE = [
    (re.compile(opening, FLAGS), re.compile(end, FLAGS))
    for opening, end in [
        ("<!--", "-->"),
        *((rf"<{name}(?:\s[^<>]*+)?(?<!/)>", rf"</{name}\s*>") for name in sorted(SCRIPTS)),
    ]
]


def skeleton(markup: str) -> Iterator[str]:
    """Cut HTML down to fragments in which all that looks like a tag or an entity is one.

    >>> list(skeleton('<p id="a"><QA>a<b &copy=2 <i>holds</i></p><img src="ht'))
    ['<p>&lt;QA>a&lt;b &amp;copy=2 holds</p>']
    """
    if "<![CDATA[" in markup:
        markup = markup.replace("<![CDATA[", "").replace("]]>", "")
    markup = escape_other_ampersands(without_cut_tag(without_opaque(markup)))
    if (usual := _usual_skeleton(markup)) is not None:
        yield usual
        return
    fragment: list[str] = []
    tags = 0
    for text, tag in _runs(markup):
        fragment.append(text)
        if tag:
            tags += 1
            if tags > (_TAGS_IN_A_FRAGMENT if tag in BLOCKS else _MOST_TAGS_IN_A_FRAGMENT):
                yield "".join(fragment)
                fragment, tags = [], 0
            fragment.append(f"<{tag}>")
    yield "".join(fragment)


def without_opaque(markup: str, filler: str = "") -> str:
    """Remove comments, scripts and styles, or put `filler` for each of their characters.

    >>> without_opaque("a<!-- b -->c", filler="_")
    'a__________c'
    """
    if _ANY_OPAQUE.search(markup):
        for opening, end in _OPAQUE:
            markup = _without_spans(markup, opening, end, filler)
    return markup


def _usual_skeleton(markup: str) -> str | None:
    """The skeleton in a third of the time, or None unless each tag is known and its name enough."""
    if "class" in markup and _READ_MORE_CLASS.search(markup):
        return None
    runs = _USUAL_TAG.split(markup)
    if len(runs) // 2 != markup.count("<") or len(runs) > _TAGS_IN_A_FRAGMENT:
        return None
    try:
        runs[1::2] = map(_LEFT_OF_TAG.__getitem__, runs[1::2])
    except KeyError:
        return None
    return "".join(runs)


def _runs(markup: str) -> Iterator[tuple[str, str]]:
    """Each run of text, and the shaping tag after it, such as "p" or "/p", if there is one."""
    tokens = list(_TOKENS.finditer(markup))
    ends: dict[int, int] | None = None
    position = 0
    for token in tokens:
        start = token.start()
        if start < position:
            continue
        text, position = markup[position:start], token.end()
        closing, name, rest, debris = token.groups()
        if not name:
            yield (text if debris else text + "&lt;"), ""
            continue
        name = name.lower()
        if not closing:
            unseen = name in EMBEDS or ("class" in rest and _READ_MORE_CLASS.search(rest))
            doubtful = not _is_surely_a_tag(name, rest)
            if unseen or doubtful:
                ends = _element_ends(tokens) if ends is None else ends
                if unseen and start in ends:
                    position = ends[start]
                    yield text, "br" if name in BLOCKS else ""
                    continue
                if doubtful and start not in ends:
                    yield text + token[0].replace("<", "&lt;"), ""
                    continue
        if name in _SHAPING:
            yield text, closing + _STAND_INS.get(name, name)
        else:
            yield (text + " " if name in CELLS else text), ""
    yield markup[position:], ""


def _is_surely_a_tag(name: str, rest: str) -> bool:
    if name in KNOWN and name not in SCRIPTS and (not rest or _PLAUSIBLE_ATTRIBUTES.match(rest)):
        return True
    return rest.strip() == "/" or _QUOTED_VALUE.search(rest) is not None


def _element_ends(tokens: list[re.Match[str]]) -> dict[int, int]:
    """The end offset of each element that has a closing tag, by its start offset."""
    opened: dict[str, list[int]] = defaultdict(list)
    ends = {}
    for token in tokens:
        if name := token["name"]:
            starts = opened[name.lower()]
            if not token["closing"]:
                if not token["rest"].endswith("/"):
                    starts.append(token.start())
            elif starts:
                ends[starts.pop()] = token.end()
    return ends


def _without_spans(markup: str, opening: re.Pattern[str], end: re.Pattern[str], filler: str) -> str:
    kept, position = [], 0
    while opened := opening.search(markup, position):
        ended = end.search(markup, opened.end())
        # With no end it was cut off, unless the article goes on and so only mentions it.
        if not ended and "</" in markup[opened.end() :]:
            break
        kept.append(markup[position : opened.start()])
        position = ended.end() if ended else len(markup)
        kept.append(filler * (position - opened.start()))
    return "".join([*kept, markup[position:]])
