"""Boxes that a site puts beside its stories: cookie banners, lists of links, sign-up forms.

A class alone is no proof, so each kind must also look the part.
"""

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

_MOST_BANNER_SIZE = 1500
_MOST_FORM_SIZE = 400
_MOST_HEADING_SIZE = 50
_BOXES = ("aside", "dialog", "div", "footer", "form", "nav", "ol", "p", "section", "ul")

_CONSENT = "cookie|consent|gdpr|rgpd|dsgvo|cmp|onetrust|didomi|usercentrics|tarteaucitron|cc-[wb]"
_LINKS = "shar|social|addt|related|yarpp|kanren|sns|breadcrumb|pagination|post-nav"
_FORMS = "newsletter|subscri|sign-?up|mailmag"
_HINT = (
    r"""<nav[\s>]|role=["']?(?:navigation|(?:alert)?dialog)|aria-label=["'][^"'<>=]*cookie|"""
    + labelled(f"{_CONSENT}|{_LINKS}|{_FORMS}")
)

_BANNER = re.compile(f"(?!tag-|category-|has-).*(?:{_CONSENT}).*")
_SURE_BANNER = re.compile(
    r"(?:.*-)?(?:cookies?|cookiebot|consent|gdpr|cmp)-?"
    r"(?:notice|banner|bar|consent|popup|dialog|modal|overlay|law|warning|hinweis|message)(?:-.*)?"
)
_CONSENT_WORDS = re.compile(
    r"\b(?:we|site|website|partners) (?:\w+ ){0,2}uses? (?:\w+ ){0,3}cookies|use of cookies"
    r"|(?:accept|allow|reject) (?:all|cookies)|cookie (?:settings|policy|preferences)"
    r"|value your privacy|you (?:agree|consent|accept)"
    r"|(?:verwende[nt]|nutz(?:en|t)|setz(?:en|t)) (?:\w+ ){0,3}cookies|(?:ung|satz) von cookies"
    r"|alle (?:akzeptieren|ablehnen)|cookie-(?:einstellungen|richtlinie)|stimmen sie"
    r"|utilis\w++ (?:des|de|les) (?:cookies|traceurs)|vous acceptez|tout (?:accepter|refuser)"
    r"|(?:cookie|クッキー)[^。]{0,20}を(?:使用|利用)|同意(?:する|した|いただ|して)",
    re.IGNORECASE,
)
_CONSENT_TOPIC = re.compile("cookie|クッキー|privacy|datenschutz|traceurs|tracking", re.IGNORECASE)
_ANSWER = re.compile(
    r"ok|(?:i |j.)?(?:accept|agree)\w*|got it|akzeptieren|zustimmen|verstanden|同意.*"
)
_LIST_OF_LINKS = re.compile(
    r"(?!tag-|category-|has-)(?:.*-)?(?:share|sharing|social|sns|related|kanren)"
    r"(?:-?(?:buttons?|btns?|bar|box|links?|icons?|tools?|this|media|posts?|articles?|stories"
    r"|entries|news|content|list|block|wrap|wrapper|container|area))*"
    r"|(?:sharedaddy|addtoany|addthis|shariff|yarpp|breadcrumb|pagination|post-nav).*"
)
_LINK = re.compile(r"<(?:a|button)[\s>].*?(?:</(?:a|button)>|\Z)", re.IGNORECASE | re.DOTALL)
_SIGN_UP = re.compile(f"(?!tag-|category-|has-).*(?:{_FORMS}).*")
_INVITATION = re.compile(
    r"(?:^|[.!?] )(?:sign up|subscribe)\b|your inbox"
    r"|(?:jetzt|hier|newsletter) (?:abonnieren|anmelden)|(?:abonnieren|melden) sie"
    r"|(?:inscrivez|abonnez)-vous|(?:登録|購読)(?:する|はこちら|してくだ)",
    re.IGNORECASE | re.MULTILINE,
)
_WORD = re.compile(r"[^\W\d]")


def without_widgets(markup: str) -> str:
    """Remove cookie banners, sign-up forms, and lists of links to share, to related pages or menus.

    >>> without_widgets('<div id="cookie-bar">We use cookies.</div><p>The café baked cookies.</p>')
    '<div></div><p>The café baked cookies.</p>'
    """
    return Tree(markup).without(_HINT, _is_widget)


def _is_widget(box: Element) -> bool:
    if box.name not in _BOXES or not (_is_banner(box) or _is_links(box) or _is_form(box)):
        return False
    # A section of the story may take its id from its heading.
    heading = box.text.partition("\n")[0].lower().replace(" ", "-")
    return not (heading and heading == box.get("id").lower() and box.holds("<h"))


def _is_banner(box: Element) -> bool:
    is_labelled = box.has_label(_BANNER) or "cookie" in box.get("aria-label").lower()
    if not (is_labelled or "dialog" in box.get("role")) or size_of(box.text) > _MOST_BANNER_SIZE:
        return False
    answers = (text_of(link).lower() for link in _LINK.findall(box.inner))
    signs = (
        box.has_label(_SURE_BANNER),
        _CONSENT_TOPIC.search(box.text),
        _CONSENT_WORDS.search(box.text),
        any(map(_ANSWER.fullmatch, answers)),
    )
    return sum(map(bool, signs)) >= 2


def _is_links(box: Element) -> bool:
    """Whether it is labelled as links, and has no other words than a heading before them."""
    if not (box.name == "nav" or box.get("role") == "navigation" or box.has_label(_LIST_OF_LINKS)):
        return False
    heading, *between = _LINK.split(box.inner)
    if not between or size_of(text_of(heading)) > _MOST_HEADING_SIZE:
        return False
    return not _WORD.search(text_of(" ".join(between)))


def _is_form(box: Element) -> bool:
    if not box.has_label(_SIGN_UP) or size_of(box.text) > _MOST_FORM_SIZE:
        return False
    return box.holds("<input") or _INVITATION.search(box.text) is not None


RULE = Rule("widget", without_widgets, on="markup", cue=cue_of(_HINT))
