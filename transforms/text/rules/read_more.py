"""What is left of the links that lead from an excerpt to the article."""

import re

from newsmill.transforms.text.rules.rule import Rule

# Only this many characters at the end are searched, so that long fields cost no more.
_REACH = 70
_ADDRESS_REACH = 300

_LABELS = (
    "(?:Continue|Keep) [Rr]eading|CONTINUE READING|Read [Mm]ore|READ MORE|(?<=[\\[(])read more"
    "|Read (?:the )?(?:[Ff]ull|[Rr]est of (?:the|this)) (?:[Aa]rticle|[Ss]tory|[Pp]ost|[Ee]ntry)"
    "|[Ww]eiterlesen|Mehr lesen|(?:Artikel|Beitrag) (?:weiter)?lesen|(?<=\\[)mehr"
    "|Lire la suite|Continuer la lecture|Lire l['’]article|En savoir plus|Lire plus"
    "|続きを読む|続きをみる|続きを見る|続きはこちら|もっと読む|もっと見る|全文を読む"
)
# RE2 cannot look behind, but it can match the bracket.
_CUE = _LABELS.replace("(?<=", "(?:")
_ANY_LABEL = re.compile(_CUE)
_HINT = re.compile("ead|READ|lesen|mehr|Lire|lecture|savoir|続き|もっと|全文")
_WHERE = (
    r"(?: [Hh]ere| of this story| de l['’]article)?"
    r"(?: (?:at|on|auf|bei|sur)(?: [A-Z0-9][\w.’'-]*+){0,4})?"
)
_OPENING = r"[\[(（【»>→▶]{0,2} ?"
_CLOSING = r"[ .…\])）】»›>→]{0,12}"
_AT_THE_END = re.compile(
    # After the end of a sentence only: in "Children Should Read More" it is no link.
    r"(?:^|(?<=[\n.!?…。！？」・\]）)])|(?= 続きを読む))\s?"
    rf"{_OPENING}(?:{_LABELS}){_WHERE}\s?{_CLOSING}\Z"
)
_WITH_ADDRESS = re.compile(rf"(?:🔗 ?|(?<![\w,] ))(?:{_LABELS}) ?[:：] ?https?://\S++\Z")
_AS_A_LINE = re.compile(rf"\n{_OPENING}(?:{_LABELS}){_CLOSING}(?:\n(?=\n))?(?=\n)")


def without_read_more(text: str, title: str) -> str:
    r"""Remove a link that is a line of its own, or ends the text. That may repeat the title.

    >>> without_read_more("It reopened… Read more at Town Notes »", "Pier")
    'It reopened…'
    >>> without_read_more("五年ぶりに … 続きを読む 朝市が復活 →", title="朝市が復活")
    '五年ぶりに …'
    """
    if "\n" in text:
        text = _AS_A_LINE.sub("", text)
    if "://" in text[-_ADDRESS_REACH:] and (link := _WITH_ADDRESS.search(text[-_ADDRESS_REACH:])):
        return text[: -len(link[0])].rstrip()
    start = max(0, len(text) - len(title) - _REACH)
    if not _HINT.search(text, start):
        return text
    if title and title in text[start:] and _ANY_LABEL.search(text, start):
        before, _, after = text.rpartition(title)
        untitled = before.rstrip(' 「“"„«').removesuffix(" de") + " " + after.lstrip(' 」”"“»の')
        if len(shorter := _without_link(untitled)) < min(len(before), len(untitled)):
            return shorter
    return _without_link(text)


def _without_link(text: str) -> str:
    found = _AT_THE_END.search(text, max(0, len(text) - _REACH))
    return text[: found.start()].rstrip() if found else text


RULE = Rule("read_more", without_read_more, on="body", cue=_CUE)
