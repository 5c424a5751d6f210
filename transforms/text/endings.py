"""What feeds append to a field: marks of a cut, read-more links and blog footers."""

import re

from newsmill.transforms.text.fold import fold_letters

# Only this many characters at the end are searched, so that long fields cost no more.
_FOOTER_REACH = 500
_LINK_REACH = 60
_CUT_REACH = 24

_FOOTER_HINT = re.compile("appeared|erschien zuerst|apparu en premier|最初に表示")
_FOOTER_START = re.compile("The post |Der Beitrag |L['’]article |Cet article |投稿 ")
_FOOTER_REST = re.compile(
    r"(.+) (?:(?:appeared first|first appeared) on|erschien zuerst auf|est apparu en premier sur)"
    r" (?:(?![.!?] ).){1,100}\Z"
    r"|(.+) は .+ に最初に表示されました。?\Z"
)
_NOT_A_LETTER = re.compile(r"\W+")
_LABELS = (
    "Continue [Rr]eading|Read [Mm]ore|Weiterlesen|weiterlesen|Mehr lesen|Lire la suite"
    "|Continuer la lecture|続きを読む|もっと読む|全文を読む"
)
_LABEL = re.compile(_LABELS)
_READ_MORE = re.compile(
    # After the end of a sentence only: in "Children Should Read More" it is no link.
    r"(?:^|(?<=[\n.!?…。！？」・\]）)])|(?= 続きを読む))\s?[\[(（【»>→]{0,2} ?"
    rf"(?:{_LABELS})(?: (?:at|on) [A-Z][\w.]*)?[\s.…\])）】»›>→]*\Z"
)
_CUT_ENDS = tuple(".…‥・･．])）")
_CUT = re.compile(
    r"(?:[\[(（]\s?(?:\.{2,}|…+)\s?[\])）]|\.{2,}|[…‥]+\.?|[・･]{2,}|．{2,})"
    r"(?: ?\[\+\d+ chars\])?\Z"
)


def without_footer(text: str, title: str) -> str:
    r"""Remove a blog's footer, and a read-more link, which may repeat the title.

    >>> without_footer("It reopened… Read more\nThe post Pier appeared first on Notes.", "Pier")
    'It reopened…'
    >>> without_footer("五年ぶりに … 続きを読む 朝市が復活 →", title="朝市が復活")
    '五年ぶりに …'
    """
    if _FOOTER_HINT.search(text, max(0, len(text) - _LINK_REACH * 2)):
        text = _without_blog_footer(text, title)
    start = max(0, len(text) - len(title) - _LINK_REACH)
    if not _LABEL.search(text, start):
        return text
    if title and title in text[start:]:
        before, _, after = text.rpartition(title)
        untitled = before.rstrip(' 「“"') + " " + after.lstrip(' 」”"の')
        if len(shorter := _without(_READ_MORE, untitled, _LINK_REACH)) < len(before):
            return shorter
    return _without(_READ_MORE, text, _LINK_REACH)


def without_cut_mark(text: str) -> str:
    """Remove the mark that says that the text was cut off.

    >>> [without_cut_mark(text) for text in ("a annoncé [...]", "蔵書は二十万・・・", "Done.")]
    ['a annoncé', '蔵書は二十万', 'Done.']
    """
    return _without(_CUT, text, _CUT_REACH) if text.endswith(_CUT_ENDS) else text


def _without_blog_footer(text: str, title: str) -> str:
    """Only one that names the title: "The post first appeared on a forum." may be news."""
    own = _letters(title)
    for start in _FOOTER_START.finditer(text, max(0, len(text) - _FOOTER_REACH)):
        if rest := _FOOTER_REST.match(text, start.end()):
            named = _letters(rest[1] or rest[2])
            # Aggregators add to titles, and collectors cut them.
            if own and (named.startswith(own) or (named in own and 3 * len(named) > len(own))):
                return text[: start.start()].rstrip()
    return text


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", fold_letters(text))


def _without(ending: re.Pattern[str], text: str, reach: int) -> str:
    found = ending.search(text, max(0, len(text) - reach))
    return text[: found.start()].rstrip() if found else text
