"""What feeds append to a field: marks of a cut, read-more links and blog footers."""

import re

# Only this many characters at the end are searched, so that long fields cost no more.
_FOOTER_REACH = 500
_LINK_REACH = 60

_FOOTER = re.compile(
    r"(?:The post .+ (?:appeared first|first appeared) on"
    r"|Der Beitrag .+ erschien zuerst auf"
    r"|(?:L['’]|Cet )article .+ est apparu en premier sur) .{1,100}\Z"
    r"|投稿 .+ は .+ に最初に表示されました。?\Z"
)
_FOOTER_HINTS = ("appeared", "erschien zuerst", "apparu en premier", "最初に表示")
_READ_MORE = re.compile(
    # After the end of a sentence only: "children should Read More" is no link.
    r"(?:^|(?<=[\n.!?…。！？」・\]）)]))[ 　]?[\[(（【»>→]{0,2} ?"
    r"(?:Continue [Rr]eading|Read [Mm]ore|Weiterlesen|Mehr lesen|Lire la suite"
    r"|続きを読む|もっと読む)"
    r"[ .…\])）】»›>→]*\Z"
    r"|[ 　]続きを読む[ .…»›>→]*\Z"
)
_CUT = re.compile(r"\s?(?:[\[(（]\s?(?:\.{2,}|…+)\s?[\])）]|\.{2,}|[…‥]+\.?|[・･]{2,}|．{2,})\Z")


def without_footer(text: str) -> str:
    r"""Remove a blog's footer and a read-more link.

    >>> without_footer("It reopened… Read more\nThe post Bridge appeared first on Town Notes.")
    'It reopened…'
    """
    tail = text[-_FOOTER_REACH:]
    if any(hint in tail for hint in _FOOTER_HINTS):
        text = _without(_FOOTER, text, _FOOTER_REACH)
    return _without(_READ_MORE, text, _LINK_REACH)


def without_cut_mark(text: str) -> str:
    """Remove the mark that says that the text was cut off.

    >>> [without_cut_mark(text) for text in ("a annoncé [...]", "蔵書は二十万・・・", "Done.")]
    ['a annoncé', '蔵書は二十万', 'Done.']
    """
    return _without(_CUT, text, reach=12)


def _without(ending: re.Pattern[str], text: str, reach: int) -> str:
    found = ending.search(text, max(0, len(text) - reach))
    return text[: found.start()].rstrip() if found else text
