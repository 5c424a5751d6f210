"""Shortcodes: the commands in square brackets that a blog's software failed to expand."""

import re

from newsmill.transforms.text.plain.entities import decode_entities
from newsmill.transforms.text.plain.markup import has_markup
from newsmill.transforms.text.rules.markup.tree import Tree, text_of
from newsmill.transforms.text.rules.rule import Rule

# The page builders' prefixes. Such a name is a shortcode even without attributes or an end.
_BUILDERS = "(?:vc|et_pb|fusion|av|su|ux|mk|cs|cmsmasters|tatsu|nectar|mkd|wpb)_"
_NAME = "[a-z][a-z0-9_-]{1,40}"
_CUE = (
    rf"\[(?:{_BUILDERS}|/{_NAME}\]|{_NAME}(?:\s|\x{{a0}}|&nbsp;)+[\w-]+=|{_NAME}[ =]http|gallery\])"
)

_SHORTCODE = re.compile(
    rf"\[(?<!\[\[)(?P<closing>/?)(?P<name>{_NAME}+)(?P<rest>[\s/&=][^\[\]]*+)?(?P<end>\](?!\()|\Z)"
)
_OF_A_BUILDER = re.compile(_BUILDERS)
_OF_WORDPRESS = re.compile(r"(?:wp_)?caption|gallery|embed|audio|video|playlist|youtube|vimeo")
_INLINE = re.compile(r".*(?:dropcap|highlight|tooltip|label|icon|link|button).*")
_QUOTES = "\"'“”„″’′«»"
_ATTRIBUTE = re.compile(rf"\s++[\w-]++=(\s?[{_QUOTES}])?")
_HEADING = re.compile(
    rf"\s(?:title|heading|text)=\s?[{_QUOTES}]([^\"“”″«»<>=]{{1,300}})[{_QUOTES}]"
)
_HAS_HEADING = re.compile(r".*(?:heading|toggle|tab|accordion|spoiler|blurb|tta_section).*")
_ONLY_DATA = re.compile(r"\s*+(?:https?://[^\s\[<]++|[A-Za-z0-9+/=%]{40,}+)\s*+(?=\[/)")
_TOPIC = re.compile("short-?code|bbcode|ショートコード|code court", re.IGNORECASE)
# Code outside HTML's elements for it, and the attributes of tags.
_QUOTED = re.compile(
    r"<[a-z][^<>]*+>|```.*?(?:```|\Z)|`[^`\n]*+`|\[(?:source)?code\b.*?(?:code\]|\Z)", re.DOTALL
)
_IN_A_SENTENCE = re.compile(r"[\w,] \Z|[ぁ-ん]\Z")


def without_shortcodes(markup: str) -> str:
    r"""Remove shortcodes, and keep the text that they enclose. Those in code stay, and so do all in
    a text that speaks of shortcodes.

    >>> without_shortcodes('[caption width="300"]The new hall [sic].[/caption]It seats a[i].')
    '\nThe new hall [sic].\nIt seats a[i].'
    """
    found = list(_SHORTCODE.finditer(markup))
    closed = {code["name"] for code in found if code["closing"]}
    sure = {code["name"] for code in found if _is_sure(code, closed)}
    if not sure:
        return markup
    if _TOPIC.search(text_of(_SHORTCODE.sub("", markup))):
        return markup
    tree, line_break = Tree(markup), "<br>" if has_markup(markup) else "\n"
    unquoted = _QUOTED.sub(lambda code: " " * len(code[0]), tree.lower)
    kept, position = [], 0
    inline: dict[str, bool] = {}
    for code in found:
        name, start = code["name"], code.start()
        if name not in sure or start < position or unquoted[start] != "[" or tree.is_code(start):
            continue
        if not (code["closing"] or _is_sure(code, closed) or _is_pair(code, closed)):
            continue
        if not code["closing"]:
            inline[name] = bool(_INLINE.match(name)) or _is_in_a_sentence(code)
        gap = "" if inline.get(name) else line_break
        kept += [markup[position:start], gap]
        if _HAS_HEADING.match(name) and (heading := _HEADING.search(_rest(code))):
            kept += [heading[1].strip(), gap]
        data = None if code["closing"] or not gap else _ONLY_DATA.match(markup, code.end())
        position = (data or code).end()
    return "".join([*kept, markup[position:]])


def _is_sure(code: re.Match[str], closed: set[str]) -> bool:
    """Whether one pair of brackets shows that its name is a shortcode's."""
    name, rest = code["name"], _rest(code)
    attribute = _ATTRIBUTE.match(rest)
    if _OF_A_BUILDER.match(name):
        return bool(attribute and (code["end"] or "<" not in rest)) or not rest.strip(" /")
    if code["closing"] or not code["end"]:
        return False
    if name in closed and attribute:
        return True
    if _OF_WORDPRESS.fullmatch(name) and (attribute or rest.startswith((" http", "=http"))):
        return True
    if _is_in_a_sentence(code) and name.isalpha():
        return False
    if attribute:
        return bool(attribute[1])
    before, after = (
        code.string[code.start() - 1 : code.start()],
        code.string[code.end() : code.end() + 1],
    )
    if name == "gallery" and not rest:
        return before in ">\n" and after in "<\n"
    return _is_pair(code, closed) and (before in ">]\n" or bool(_OF_WORDPRESS.fullmatch(name)))


def _is_pair(code: re.Match[str], closed: set[str]) -> bool:
    return code["name"] in closed and not code["rest"]


def _is_in_a_sentence(code: re.Match[str]) -> bool:
    return _IN_A_SENTENCE.search(code.string, max(0, code.start() - 2), code.start()) is not None


def _rest(code: re.Match[str]) -> str:
    return decode_entities(code["rest"] or "")


RULE = Rule("shortcode", without_shortcodes, on="raw", cue=_CUE)
