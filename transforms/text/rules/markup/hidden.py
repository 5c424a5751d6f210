"""Elements that a reader of the page does not see."""

import re

from newsmill.transforms.text.rules.markup.tree import (
    Element,
    Tree,
    cue_of,
    labelled,
    size_of,
    text_of,
)
from newsmill.transforms.text.rules.rule import Rule

# More than this is taken for a part of the story that a script would have shown.
_MOST_SIZE = 200
_REACH = 300

_HINT = (
    r"(?:display|visibility)\s*:\s*(?:none|hidden)|aria-hidden|\shidden(?:=|/?>|\s[^<>]*>)|"
    + labelled("hidden|hide|d-none|sr-only|screen-?reader|invisible|offscreen|assistive|show-for")
)
_STYLE = re.compile(r"(?<![\w-])(?:display\s*+:\s*+none|visibility\s*+:\s*+hidden)", re.IGNORECASE)
_UNSEEN = re.compile(
    r"(?:is-|u-)?hidden|hide|d-none|(?:element-)?invisible|show-for-sr|(?:.*-)?"
    r"(?:sr-only|visually-?hidden|screen-?reader(?:-text|-only)?|offscreen|assistive-text)"
)
_SEEN_ON_SOME_SCREENS = re.compile(r".*:(?:block|flex|inline|grid|table|not-sr).*|d-\w\w\w?-.*")
_FOLDED = re.compile(
    r".*(?:more|mehr|suite|tsuzuki|spoil|collaps|accord|toggle|expand|fold|reveal|answer|solution"
    r"|transcript|translat|pay|premium|subscriber|slide|caption|continu|remain).*"
    r"|(?:.*-)?(?:tabs?|tabpanel|tabcontent|pane|panel|faq|rest|story)(?:[-\d].*)?"
    r"|.*(?:article|entry|post|hidden|extra)-?(?:content|text|paragraph).*"
)
_MAY_BE_FOLDED = re.compile(r".*(?:full|detail|page|step|body|content).*")
_SWITCH = re.compile(
    r"onclick=|aria-(?:controls|expanded)|toggle|spoiler|accordion|</(?:button|summary)>|javascript:"
    r"|(?:read|show) more|weiterlesen|mehr (?:anzeigen|lesen)|la suite|voir plus|続きを|もっと見る",
    re.IGNORECASE,
)
_ICON = re.compile(r"material-(?:icons|symbols).*")
_SENTENCE_END = re.compile(r"[.!?。！？][\"”»」]?\Z")


def without_hidden(markup: str) -> str:
    """Remove short hidden elements, but not what a click unfolds: a tab, a spoiler, "read more".

    >>> without_hidden('<p>Open<b hidden>ERR 7</b></p><p hidden id="more">Until nine.</p>')
    '<p>Open<b></b></p><p hidden id="more">Until nine.</p>'
    """
    tree = Tree(markup)
    unseen = {each.start: each.text for each in tree.find(_HINT) if _is_unseen(each)}
    sentences = {start: text for start, text in unseen.items() if _SENTENCE_END.search(text)}
    # A story may also be hidden paragraph by paragraph.
    is_story = sum(map(size_of, set(sentences.values()))) > 2 * _MOST_SIZE
    starts = unseen.keys() - sentences.keys() if is_story else unseen.keys()
    shown = tree.without(_HINT, lambda each: each.start in starts) if starts else markup
    # A field that is hidden as a whole was not meant to stay so.
    return shown if shown == markup or text_of(shown) else markup


def _is_unseen(element: Element) -> bool:
    if not _is_hidden(element):
        return element.get("aria-hidden") == "true" and _is_decoration(element)
    return 0 < size_of(element.text) <= _MOST_SIZE and not _unfolds(element)


def _is_hidden(element: Element) -> bool:
    return (
        "hidden" in element.attributes
        or _STYLE.search(element.get("style")) is not None
        or (element.has_label(_UNSEEN) and not element.has_label(_SEEN_ON_SOME_SCREENS))
    )


def _unfolds(element: Element) -> bool:
    if element.has_label(_FOLDED) or element.get("hidden") == "until-found":
        return True
    if element.holds("<pre"):  # the other tabs of a sample of code
        return True
    if element.get("role") in ("tabpanel", "region") or "aria-labelledby" in element.attributes:
        return True
    if not _SENTENCE_END.search(element.text):
        return False
    around = f"{element.before(_REACH)} {element.after(_REACH)}"
    return element.has_label(_MAY_BE_FOLDED) or _SWITCH.search(around) is not None


def _is_decoration(element: Element) -> bool:
    """Whether what is seen but not read aloud is an icon's name, or a neighbour's twin."""
    if element.has_label(_ICON):
        return True
    if not 3 < size_of(element.text) <= _MOST_SIZE:
        return False
    before, after = element.before(_REACH), element.after(_REACH)
    # A twin that is hidden too may go, and one of the two has to stay.
    if re.search(_HINT, f"{before}> {after}>".lower()):
        return False
    return text_of(before).endswith(element.text) or text_of(after).startswith(element.text)


RULE = Rule("hidden", without_hidden, on="markup", cue=cue_of(_HINT))
