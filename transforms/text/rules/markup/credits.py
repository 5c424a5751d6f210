"""The credits of pictures. What a caption says of the picture stays."""

import re

from newsmill.transforms.text.rules.markup.tree import Element, Tree, labelled, size_of, text_of
from newsmill.transforms.text.rules.rule import Rule

_MOST_SIZE = 150
_MOST_CAPTION_MARKUP = 3000
_PICTURE_REACH = 3000

_CREDITS = "credit|copyright|photographer|fotograf|bildnachweis|bildquelle|bildrechte"
_HINT = "<figcaption|" + labelled(f"{_CREDITS}|caption|(?:image|img|photo|media)[-_]*(?:source|by)")
_CREDIT = re.compile(f"(?:.*-)?(?:{_CREDITS}|source|byline)s?(?:-(?:text|line|name|info))?")
_OF_A_PICTURE = re.compile(r"(?:.*-)?(?:photo|foto|image|img|picture|media|slide|bild|figure).*")
_CAPTION = re.compile(r".*caption(?:-text)?")

_OPENING = (
    r"[(\[（【]? ?(?:©|&copy;|&#169;|\([Cc]\) |(?i:(?:(?:photo|image|picture) )?cr[eé]dits?"
    r"(?: photos?)?|photo(?:graph)?s?|images?|pictures?|illustration|(?:symbol|archiv)?(?:fotos?"
    r"|bild)|bildquelle|copyright)(?:\s|&nbsp;)?:|(?:Photo(?:graph)?|Image|Illustration) "
    r"(?:by|courtesy|via) |(?:写真提供|画像提供|写真|撮影|画像|提供)[:：=＝/／])"
)
_OPENS_AS_CREDIT = re.compile(_OPENING)
# In a caption, only where a sentence could start.
_IN_CAPTION = re.compile(rf"(?:^|(?<=[>.!?。|)」])|(?=[(（【©]))\s?{_OPENING}")
# Names have capitals or no hiragana, and a sentence has many words without.
_PLAIN_WORD = re.compile(r"(?<![^\s(])[a-zà-ÿ]{2,}+(?![\w/.-]\w)|[ぁ-ん]")
_JOINS_NAMES = re.compile(
    "and|by|courtesy|de[rs]?|dpa|du|et|for|für|imago|o[fn]|pour|privat|the|und|v[ao]n|via"
    "|picture|alliance"
)
_TEXT_AFTER_TAG = re.compile(r"(?:^|(?<=>))[^<>]++(?=<|\Z)")


def without_credits(markup: str) -> str:
    """Remove an element that is labelled as a picture's credit, and a credit that ends a caption.

    >>> without_credits('<figcaption>The pier. Photo: A. Lens</figcaption><b id="credit">4</b>')
    '<figcaption>The pier.</figcaption><b id="credit">4</b>'
    """
    return Tree(markup).rewritten(_HINT, _without_credit)


def _without_credit(element: Element) -> str | None:
    if element.has_label(_CREDIT) and _is_credit(element):
        return element.holding("")
    is_caption = element.name == "figcaption" or element.has_label(_CAPTION)
    if not is_caption or len(inner := element.inner) > _MOST_CAPTION_MARKUP:
        return None
    found = _IN_CAPTION.search(inner)
    if not found or inner.rfind("<", 0, found.start()) > inner.rfind(">", 0, found.start()):
        return None
    if not _is_names(text_of(inner[found.end() :])):
        return None
    return element.holding(inner[: found.start()] + _TEXT_AFTER_TAG.sub("", inner[found.start() :]))


def _is_credit(element: Element) -> bool:
    text = element.text
    if not text or size_of(text) > _MOST_SIZE or element.holds("caption"):
        return False
    opening = _OPENS_AS_CREDIT.match(text)
    is_names = _is_names(text[opening.end() :] if opening else text)
    if element.has_label(_OF_A_PICTURE):
        return bool(opening) or is_names or not text.endswith((".", "。"))
    if opening and not text.lower().startswith(("credit:", "crédit :", "credits:")):
        return is_names or _follows_picture(element)
    is_sentence = text.endswith((".", "。")) and not is_names
    return not is_sentence and (is_names or "/" in text) and _follows_picture(element)


def _is_names(text: str) -> bool:
    if size_of(text) > _MOST_SIZE or "\n" in text or not any(map(str.isalpha, text)):
        return False
    words = [word for word in _PLAIN_WORD.findall(text) if not _JOINS_NAMES.fullmatch(word)]
    # A user's name may lack capitals, and a slash sets off an agency.
    return len(words) <= ("/" in text or words == text.strip(" ()").split())


def _follows_picture(element: Element) -> bool:
    tree = element.tree
    if tree.is_inside(element.start, "table"):
        return tree.is_inside(element.start, "figcaption")
    reach = max(0, element.start - _PICTURE_REACH), element.start
    picture = tree.lower.rfind("<img", *reach)
    if tree.is_inside(element.start, "figure", "figcaption"):
        return tree.lower.rfind("</blockquote", *reach) <= max(
            picture, tree.lower.rfind("<figure", *reach)
        )
    if picture < 0:
        return False
    between = tree.markup[picture : element.start]
    lines = text_of(between).splitlines()
    return len(lines) <= ("caption" in between)


# Most captions have no credit.
_CUE = "(?i:" + labelled(f"{_CREDITS}|source|byline") + f")|{_OPENING}"
RULE = Rule("photo_credit", without_credits, on="markup", cue=_CUE)
