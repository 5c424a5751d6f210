"""The footers by which blogs say where a post first appeared."""

import re

from newsmill.transforms.text.composition.cuts import without_cut_mark
from newsmill.transforms.text.composition.title import without_site_name
from newsmill.transforms.text.fold import fold_letters
from newsmill.transforms.text.rules.rule import Rule

# Only this many characters at the end are searched, so that long fields cost no more.
_REACH = 700

_IN_JAPANESE = [f"最初に{verb}" for verb in ("表示", "掲載", "公開", "投稿", "登場", "現れま")]
_HINTS = ("appeared", "erschien zuerst", "apparu en premier", *_IN_JAPANESE)
_START = re.compile("The post |Der Beitrag |L['’]article |Cet article |投稿")
_SOURCE = re.compile(
    r" (?:(?:appeared first|first appeared) on|erschien zuerst auf|est apparu en premier sur)"
    r"(?: (?:(?![.!?](?: |[A-Z][a-z]{3}|[ぁ-鿿])).){1,100}+(?:[.!?]|$)|\Z)"
    r"| は (?:(?! は ).){1,100} に最初に表示(?:されました。?|\w*…?\Z)"
    r"| ?は[^は。\n]{1,100}[にので]最初に(?:(?:表示|掲載|公開|投稿)され|登場し|現れ)ました。?",
    re.MULTILINE,
)
_WITH_ADDRESS = re.compile(
    r"This (?:article|post|story) (?:originally|first) appeared on [^\n]{1,60} at https?://\S+\Z"
)
_NOT_A_LETTER = re.compile(r"<[^<>]*+>|[^\w<]+|<")


def without_footer(text: str, title: str) -> str:
    r"""Remove a footer that names the title or gives the address. What follows it stays.

    >>> without_footer("It reopened. The post Pier appeared first on Notes. © Notes", "Pier")
    'It reopened.\n© Notes'
    >>> without_footer("The post first appeared on a forum.", "Pier")
    'The post first appeared on a forum.'
    """
    end = text[-_REACH:]
    for hint in _HINTS:
        if hint in end:
            break
    else:
        return text
    offset = len(text) - len(end)
    if found := _WITH_ADDRESS.search(text, offset):
        return text[: found.start()].rstrip()
    for source in reversed(list(_SOURCE.finditer(text, offset))):
        start = _footer_start(text[offset : source.start()], title, source[0][0] == " ")
        if start is not None:
            return f"{text[: offset + start].rstrip()}\n{text[source.end() :].lstrip()}".strip()
    return text


def _footer_start(before: str, title: str, is_spaced: bool) -> int | None:
    own = _letters(title)
    for start in _START.finditer(before, before.rfind("\n") + 1):
        named = _letters(before[start.end() :])
        # Aggregators add to titles, and collectors cut them.
        if own and (named.startswith(own) or (named in own and 3 * len(named) > len(own))):
            return start.start()
    # Some leave out "The post". A title is then no sentence's subject if it follows a cut, or
    # is Japanese and has a space after it.
    for name in filter(None, (title, without_site_name(title)) if is_spaced else ()):
        body = before.removesuffix(name).rstrip() if before.endswith(name) else ""
        if body and (max(name) >= "\u3041" or without_cut_mark(body) != body):
            return len(body)
    return None


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", fold_letters(text))


RULE = Rule("footer", without_footer, on="body", cue="|".join(_HINTS))
