"""HTML from which a faulty exporter deleted every `<`, `>` and `&`."""

import re
from html.entities import name2codepoint

CUE = r"/p[\s\pZ]*(?:p|$)"

_BLOCK = "blockquote|div|h[1-6]|li|ol|pre|p|ul|table|tbody|td|tr"
_INLINE = "strong|span|code|em|sup|iframe|a|b|i"
_WITH_VALUES = (
    rf'(?:{_BLOCK}|{_INLINE}|img)(?: [a-z-]{{2,20}}="[^"\n]{{0,1000}}+"){{1,30}}+(?: ?/(?![a-z]))?'
)
_BARE = rf"(?:{_BLOCK}|strong|code|em)"
# Names that end no word, as "amp" ends "camp;".
_ENTITY_NAMES = "|".join(
    name
    for name in sorted(name2codepoint, key=len, reverse=True)
    if re.fullmatch(".(acute|grave|circ|uml|cedil|tilde)|.*(quo|dash|lig)|nbsp|hellip|quot", name)
)
_ENTITY = re.compile(rf"(?:{_ENTITY_NAMES}|#[0-9]{{2,5}}|(?<![a-z])(?:amp|[lg]t|euro|deg));")
_EVIDENCE = re.compile(rf"{_WITH_VALUES}|{_ENTITY.pattern}")
_PARAGRAPH_END = re.compile(r"/p(?<!\s/p)(?:\s*+\Z|\s*+p)")

# A bare name counts only where a block can start, and if no word goes on after it.
_AFTER_NAME = rf"(?={_WITH_VALUES}|{_ENTITY.pattern}|[^a-zà-ÿ]|\Z)"
_OPENINGS = rf'{_BARE}{{1,4}}?(?! [a-z-]{{2,20}}="){_AFTER_NAME}'
_TAGS = re.compile(
    rf"(?:{_WITH_VALUES}|/(?:{_BLOCK}))(?: ?{_OPENINGS}|{_AFTER_NAME})"
    rf"|{_WITH_VALUES}"
    rf"|/(?:{_INLINE}){_AFTER_NAME}"
    rf"|^[ \t]{{0,20}}+(?:{_OPENINGS}|hr ?/)"
    r"|br ?/"
    r"|\b(?P<paired>strong|code|em(?![a-zà-ÿ]))(?=(?:(?!(?P=paired))[^/\n]){1,200}+/(?P=paired))",
    re.MULTILINE,
)
_LINE_BREAKS = re.compile(r"\n\s*+")
_BREAKS = re.compile(rf"\s*/?(?:{_BLOCK}|[bh]r)")


def is_stripped_markup(text: str) -> bool:
    """Whether a text is HTML that has lost every `<`, `>` and `&`.

    It takes the end of a paragraph, a trace of markup, and none of the three characters.

    >>> is_stripped_markup("pUn eacute;teacute; sec./p"), is_stripped_markup('Set a href="/p"')
    (True, False)
    """
    if "/p" not in text or "<" in text or ">" in text or "&" in text:
        return False
    return bool(_PARAGRAPH_END.search(text) and _EVIDENCE.search(text))


def without_stripped_tags(text: str) -> str:
    r"""Remove what is left of the tags, and give entities their `&` back.

    >>> without_stripped_tags('p class="lead"Un a href="/x"eacute;teacute;/a sec./ppFin./p')
    '\nUn &eacute;t&eacute; sec.\nFin.\n'
    """
    text = _TAGS.sub(lambda tag: "\n" if _BREAKS.match(tag[0]) else "", text)
    text = _LINE_BREAKS.sub("\n", text)
    return _ENTITY.sub(r"&\g<0>", text)
