"""Whole web pages, of which only the main text is wanted."""

import re
import warnings
from collections.abc import Callable, Sequence
from functools import partial

from newsmill.transforms.text.plain.skeleton import without_opaque
from newsmill.transforms.text.rules.markup.tree import Element, Tree, cue_of, labelled, text_of
from newsmill.transforms.text.rules.rule import Rule

# The library's time grows faster than a page does. Real pages stay far below these.
_MOST_TAGS = 20_000
_MOST_CHARS = 2_000_000
# Its parser silently drops whatever follows a tag that is nested 256 deep.
_TOO_DEEP = "/*" * 250
_MOST_TEXT_BEFORE = 1000
# If the library finds too little, it gives all of the page as one line. On a small page, such as
# that of a Japanese brief, this share is enough.
_LEAST_SHARE = 1 / 8

_DOCUMENT = r"<(?:!doctype\s+html|html|head|body)[\s>]"
_FRAME = r"""<(?:nav|header|footer)[\s>]|role=["']?(?:navigation|banner|contentinfo)|""" + labelled(
    r"\b(?:menu|navi?|navbar|navigation|sidebar|breadcrumbs?|header|footer)\b"
)
_LINK_TO_A_PAGE = re.compile(r"""<a\s[^<>]{0,300}?href=["']?+(?!#)""")
_OF_A_LAYOUT = re.compile(r"""rel=["']?stylesheet|<form[\s>]""")
_LEAST_LINKS_OF_A_LAYOUT = 10
_LEAST_META_TAGS = 10
_MOST_CHARS_BESIDE_LINKS = 100
_LINK = re.compile(r"<a\s.*?(?:</a>|\Z)", re.IGNORECASE | re.DOTALL)


def is_page(tree: Tree) -> bool:
    """Whether markup is a document with a site around its story, not just a story in `<body>`.

    >>> [is_page(Tree(f"<body><{x}><a href='/'>Home</a></{x}><p>Text")) for x in ("nav", "h1")]
    [True, False]
    """
    start = re.search(_DOCUMENT, tree.lower)
    if not start or tree.is_code(start.start()):
        return False
    if len(text_of(tree.markup[: start.start()])) > _MOST_TEXT_BEFORE:
        return False
    if any(map(_is_frame, tree.find(_FRAME))):
        return True
    if tree.lower.count("<meta ") >= _LEAST_META_TAGS:
        return True
    links = len(_LINK_TO_A_PAGE.findall(tree.lower))
    return links >= _LEAST_LINKS_OF_A_LAYOUT and _OF_A_LAYOUT.search(tree.lower) is not None


def main_text(markup: str, first: Sequence[Callable[[str], str]] = ()) -> str:
    """Cut a whole page down to its main text. If none is found, only its menus go.

    The rules `first` are applied before, as the library keeps no classes for them to see.

    >>> story = "<p>The pier reopened on Friday, after a year of repairs.</p>"
    >>> text_of(main_text(f"<body><nav><a href='/'>Home</a></nav>{story}</body>"))
    'The pier reopened on Friday, after a year of repairs.'
    """
    if not is_page(Tree(markup)):
        return markup
    page = markup
    for change in first:
        page = change(page)
    page = Tree(page).without(_FRAME, _is_frame)
    return _extracted(page) or (page if text_of(page) else markup)


def _is_frame(element: Element) -> bool:
    """Whether it is the site's menu, header or footer, and not the story's own."""
    if element.name in ("a", "body", "html") or element.holds("<article", "<main"):
        return False
    if element.tree.is_inside(element.start, "article", "main", "blockquote", "figure"):
        return False
    if not _LINK_TO_A_PAGE.search(element.tree.lower, element.inner_start, element.inner_end):
        return False
    beside_links = len(text_of(_LINK.sub("", element.inner)))
    return beside_links <= min(_MOST_CHARS_BESIDE_LINKS, len(element.text) * 2 // 3)


def _extracted(page: str) -> str | None:
    if page.count("<") > _MOST_TAGS or len(without_opaque(page)) > _MOST_CHARS:
        return None
    # Imported here, since most corpora have no page and it takes a while.
    with warnings.catch_warnings(action="ignore"):  # of a proxy library that downloads would need
        import trafilatura
        from trafilatura.settings import Extractor

    tree = trafilatura.load_html(page)
    if tree is None or tree.xpath(f"boolean({_TOO_DEEP})"):
        return None
    options = Extractor(
        output_format="html", fast=True, comments=False, formatting=True, dedup=False
    )
    enough = 1 + int(len(text_of(page)) * _LEAST_SHARE)
    options.min_extracted_size = min(options.min_extracted_size, enough)
    found = trafilatura.extract(tree, options=options)
    return found if found and text_of(found) else None


def rule(first: Sequence[Rule]) -> Rule:
    change = partial(main_text, first=[each.change for each in first])
    return Rule("main_text", change, on="markup", cue=cue_of(_DOCUMENT))
