"""Links within a page whose text is only a sign: those of headings, and those of footnotes."""

import re

from newsmill.transforms.text.rules.markup.tree import Element, Tree, cue_of, labelled
from newsmill.transforms.text.rules.rule import Rule

_MOST_MARKUP = 2000
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_TO_A_PLACE = r"""href=["']?#"""
_HEADING_LABELS = "action=edit|" + labelled("anchor|permalink|(?:header|hash)-?link|edit-?(?:s|l)")
_SIGNS = "¶#§∞⚓🔗\ue000-\uf8ff"
_ANCHOR = re.compile(r".*(?:anchor|permalink|(?:header|hash)-?link).*")
_EDIT_LINK = re.compile(r"(?:.*-)?edit-?section")
_SIGN = re.compile(f"[{_SIGNS}]\ufe0f?")
_ANCHOR_WORDS = re.compile(
    r"permalink|permalien|anchor(?: link)?|(?:direct |permanent )?link(?: to (?:this )?\w+)?"
    r"|\[? ?(?:edit|bearbeiten|modifier|編集) ?\]?",
    re.IGNORECASE,
)
_HEADING_START = re.compile(r"<[hH][1-6][^<>]*+>\Z")

_NOTE_HINT = rf"<sup[\s>]|doc-(?:noteref|backlink)|{_TO_A_PLACE}|" + labelled("footnote|fnref")
_NOTE = re.compile(r".*(?:foot-?note|fn-?ref|note-?ref|note-?call).*|fnr?[-\d].*|reference")
_NOTE_TARGET = re.compile(r"#[^\s\"'<>#]{0,30}(?:fn|ftn|edn|note|nb\d)|#f[-_]?\d", re.IGNORECASE)
_MARK = re.compile(
    r"(?:[\[(（]? ?(?:(?:note|anm\.|n|[注註※*＊]) ?)?"
    r"(?:\d{1,3}|[a-z]|[*†‡]{1,3}) ?[\])）]?[,–-]? ?){1,6}+",
    re.IGNORECASE,
)
_WORD = re.compile(r"[a-z]{2}", re.IGNORECASE)
_BRACKETED = re.compile(r"\[[^\[\]]{1,30}\]")
_ENDS_WORD = re.compile(r"(?:\w{3}|[.,;:!?”\"»、。」ぁ-鿿])\Z")
_EMPTY_BRACKETS = re.compile(r"[(\[]((?:<sup>)?<(?:a|sup)></(?:a|sup)>(?:</sup>)?)[)\]]")
_BACK = re.compile(r"[↩↑⤴↵^][\ufe0e\ufe0f]?\d?")


def without_heading_links(markup: str) -> str:
    """Remove a heading's link to itself, and its link to an editor.

    >>> without_heading_links('<h2>Early years<a href="#early">¶</a></h2>')
    '<h2>Early years<a></a></h2>'
    """
    return Tree(markup).without(f"href=[^<>=]*#|{_HEADING_LABELS}", _is_heading_link)


def without_footnote_marks(markup: str) -> str:
    """Remove the mark that leads to a footnote, and the arrow that leads back. The note stays.

    >>> without_footnote_marks('By 1912<sup><a href="#fn1">1</a></sup>, 10<sup>4</sup> rode')
    'By 1912<sup></sup>, 10<sup>4</sup> rode'
    """
    unmarked = Tree(markup).without(_NOTE_HINT, _is_footnote_mark)
    return markup if unmarked == markup else _EMPTY_BRACKETS.sub(r"\1", unmarked)


def _is_heading_link(link: Element) -> bool:
    if link.end - link.start > _MOST_MARKUP:
        return False
    if link.has_label(_EDIT_LINK):
        return link.name in ("a", "span") or link.text.startswith("[")
    is_sign = _SIGN.fullmatch(link.text) is not None
    if is_sign and link.has_label(_ANCHOR):
        return True
    if link.name != "a" or not (is_sign or _ANCHOR_WORDS.fullmatch(link.text)):
        return False
    is_all = _HEADING_START.search(link.before(200)) and link.after(3).lower() == "</h"
    return link.tree.is_inside(link.start, *_HEADINGS) and not is_all


def _is_footnote_mark(mark: Element) -> bool:
    if mark.name not in ("a", "span", "sup") or mark.end - mark.start > _MOST_MARKUP:
        return False
    text, is_link = mark.text, "#" in mark.get("href")
    if is_link and _BACK.fullmatch(text):
        return True
    is_labelled = mark.has_label(_NOTE) or mark.get("role") == "doc-noteref"
    is_raised = mark.name == "sup" or mark.holds("<sup")
    if _BRACKETED.fullmatch(text) and mark.name == "sup" and mark.holds("href"):
        return True
    if not _MARK.fullmatch(text) or (text.isalpha() and _WORD.match(text)):
        return False
    if is_raised:
        is_cited = _BRACKETED.match(text) and _ENDS_WORD.search(mark.before(3))
        return bool(is_labelled or is_link or is_cited or re.search("href=[^<>=]*#", mark.inner))
    # In "see note 3" a plain number is a word of the sentence.
    is_word = text.isalnum() and mark.before(1).isspace()
    return not is_word and (is_labelled or bool(_NOTE_TARGET.search(mark.get("href"))))


_HEADING_CUE = rf"{_HEADING_LABELS}|{_TO_A_PLACE}|>\s*(?:[{_SIGNS}]|&para;|&sect;|&#\w+;).?\s*</"
HEADING_RULE = Rule("heading_link", without_heading_links, "markup", cue=cue_of(_HEADING_CUE))
FOOTNOTE_RULE = Rule("footnote_mark", without_footnote_marks, "markup", cue=cue_of(_NOTE_HINT))
