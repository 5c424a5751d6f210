"""Who took a picture: a line of its own, or the tail of a caption. The caption stays."""

import re

from newsmill.transforms.text.rules.rule import Rule
from newsmill.transforms.text.rules.wording import NAME, NAME_PART, keywords, sentence_ends

_PICTURE = (
    r"(?:(?:Header|Lead|Top|File|AP|Reuters|Staff) (?:photo|image|Photo|Image)"
    r"|Photo(?:graph(?:er|y|ie|e)?)?|PHOTO(?:GRAPH)?|Foto(?:grafie)?|FOTO|Image|Picture|Bild"
    r"|(?:Symbol|Archiv|Titel)(?:bild|foto)|Illustration|Grafik|File)[sS]?"
    r"(?:[ /-]?(?:[Cc]redits?|[Ss]ource|[Qq]uelle|rechte|nachweis|(?:d['’])?[Ii]llustration))?"
)
_LABEL = re.compile(
    rf"(?:{_PICTURE}|Cr[eé]dits?(?: (?:photo|image)s?)?|CREDIT) ?[:：]"
    rf"|{_PICTURE}(?: by:?| courtesy(?: of)?| via| copyright| ©)"
    r"|Courtesy(?: of)?(?= [^,]*$)|[©Ⓒ]"
    r"|(?:写真|画像|撮影|イラスト)(?:提供|出典)?[:：＝=/／]|撮影・"
)
# With no agency after them, these are rows of a data sheet or of a program's settings.
_SPECIFICATION = re.compile(r"(?:File|Grafik)|(?:Image|Picture|Bild|Credit)s? ?: ?[a-z\d]")
_AGENCIES = (
    "Getty|GETTY|AP|AFP|Reuters|REUTERS|EPA|dpa|APA|Bloomberg|PA|Shutterstock|iStock|Alamy|Unsplash"
    "|Pixabay|Pexels|Flickr|Wikimedia|imago|IMAGO|SIPA|MAXPPP|picture alliance|Keystone|Anadolu"
    "|Adobe Stock"
)
_AGENCY = f"(?:{_AGENCIES})"
_BY_AGENCY = re.compile(rf"(?:/|\||via) ?{_AGENCY}\b|\b{_AGENCY} ?/|Getty Images|AP Photo")
# Each match of that has one of these, which are quicker to find.
_AGENCY_SIGN = re.compile(r"/|\||via|Getty|AP")
_SMALL_WORDS = "for|and|via|of|by|the|pour|für|und|et|photo|images?|file|picture|alliance|dpa|imago"
# Names, and what stands between them. A credit has few other words.
_NAMES = re.compile(rf"{NAME_PART}|\b(?:{_SMALL_WORDS})\b|[\w-]{{0,30}}+[/.@]\w\S*|[\W\d]")
_PROSE = re.compile(r"[\w)]{3}[.!?] |[?!„“”\"]")
# Also the place of a picture that a sentence points to.
_JAPANESE_PROSE = re.compile("[。、はがをの]|^(?:[上下左右]|中央?)+$")
_IN_BRACKETS = re.compile(r"[(\[（]([^()\[\]（）\n]{2,140})[)\]）]")
_BRACKETS = re.compile(f" ?{_IN_BRACKETS.pattern}")
_BEFORE_A_CAPTION = re.compile(
    r"(?:Media playback is (?:un|not )supported on \w{4} device )?"
    r"(?:(?:(?:FILE PHOTO: )?FILE(?: PHOTO)?(?::| [-–—])"
    r"|(?:Image copyright .{1,60}? )?(?:Image|Media) caption,?"
    r"|Hide caption|(?:Facebook |Twitter ){2}Pinterest) "
    r"|(?:Enlarge(?: this image)? )?toggle caption .{0,160}$"
    rf"|(?:{NAME} ?/(?:{NAME_PART}(?: {NAME_PART}){{0,3}}/)?{_AGENCY}(?: Images)?(?:/File)?"
    r"|Getty Images) (?=[A-Z][a-z]+ [^/]{30}))?"
)
# After a caption and before whatever a crawler joined to it, and a picture's short address.
_ANYWHERE = re.compile(
    r"(?<=[.\"”]) \| (?:Getty(?: Images)?|AP Photos?)(?= |$)| ?pic\.twitter\.com/\w+"
)
_LONGEST = 160


def without_credits(line: str) -> str:
    r"""Remove pictures' credits, and the labels of captions.

    >>> without_credits("The pier in May. Photo: A. Lee/Example Images\n")
    'The pier in May.\n'
    >>> without_credits("Der Hafen (Foto: dpa) bleibt. Das Bild: ein Hafen ohne Schiffe.")
    'Der Hafen bleibt. Das Bild: ein Hafen ohne Schiffe.'
    """
    text = whole = line.rstrip("\n")
    if opening := _BEFORE_A_CAPTION.match(text):
        text = text[opening.end() :]
    # Both patterns are slow to search a long line with, so a quick test comes first.
    if any(map(_is_credit, _IN_BRACKETS.findall(text))):
        text = _BRACKETS.sub(lambda found: "" if _is_credit(found[1]) else found[0], text)
    text = text[: _tail(text)]
    if "|" in text or "pic.twitter" in text:
        text = _ANYWHERE.sub("", text)
    if text == whole:
        return line
    return text + line[len(whole) :] if (text := text.strip(" |")) else ""


def _tail(text: str) -> int:
    """Where the credits start that end a line: after a sentence or a bar, or at a label."""
    start = max(0, len(text) - _LONGEST)
    end = text[start:]
    starts = [*sentence_ends(end)[:-1], *(bar.end() for bar in re.finditer(r"\| ", end))]
    if _AGENCY_SIGN.search(end):
        starts += [label.start() for label in _LABEL.finditer(end) if _opens_a_credit(label)]
    found = (at for at in sorted(starts if start else [0, *starts]) if _is_credit(end[at:]))
    return start + next(found, len(end))


def _opens_a_credit(label: re.Match[str]) -> bool:
    """Whether a label may open a credit where no sentence has ended: it has an agency after it."""
    return bool(
        label.string[: label.start()].endswith(" ") and _BY_AGENCY.search(label.string, label.end())
    )


def _is_credit(text: str) -> bool:
    if not (label := _LABEL.match(text)):
        is_by_agency = _AGENCY_SIGN.search(text) and _BY_AGENCY.search(text)
        return bool(is_by_agency and not _PROSE.search(text) and not _NAMES.sub("", text))
    names = text[label.end() :].strip()
    if _JAPANESE_PROSE.search(names) or names.endswith(("...", "…")):
        return False
    words, others = len(names.split()), len(_NAMES.sub(" ", names).split())
    if _BY_AGENCY.search(f"/{names}"):
        return others <= 2
    is_short = words <= 12 and others <= (2 if words <= 2 else 1)
    return is_short and not _PROSE.search(names) and not _SPECIFICATION.match(text)


_KEYWORDS = (
    *keywords(
        "hoto|PHOTO|oto|FOTO|mage|Picture|Bild|bild|Grafik|llustration|File|redit|rédit|CREDIT"
        "|graph"
        "|GRAPH|grapher|graphy|graphie|grafie|ource|uelle|rechte|nachweis",
        "|s|S",
        ":| :|：",
    ),
    *keywords(
        "hoto|hotos|mage|mages|icture|llustration|graph|graphs|graphy",
        " by| courtesy| via| copyright",
    ),
    *keywords("写真|画像|撮影|イラスト|提供|出典", ":|：|＝|=|/|／|・"),
    *keywords("/|/ |via ", _AGENCIES),
    *(f"| {agency}" for agency in keywords(_AGENCIES)),
    *keywords(_AGENCIES, "/| /"),
    *keywords("Courtesy|©|Ⓒ|Getty|AP Photo|\nFILE| caption|Pinterest |Media playback|pic.twitter"),
)
RULE = Rule("credit", without_credits, on="line", keywords=_KEYWORDS)
