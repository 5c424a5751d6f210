"""Who took a picture: a line of its own, or the tail of a caption. The caption stays."""

import re

from newsmill.transforms.text.rules.rule import Rule
from newsmill.transforms.text.rules.wording import NAME_PART, keywords, sentence_ends

_PICTURE = (
    r"(?:(?:Header|Lead|Top|File|AP|Reuters|Staff) )?"
    r"(?:[Pp]hoto(?:graph(?:er|y|ie|e)?)?|PHOTO(?:GRAPH)?|Foto(?:grafie)?|FOTO|[Ii]mage|Picture"
    r"|Bild|Grafik|Symbol(?:bild|foto)|Archiv(?:bild|foto)|Titel(?:bild|foto)|Illustration|File)"
    r"[sS]?(?:[ -]?(?:[Cc]redits?|[Ss]ource|[Qq]uelle|rechte|nachweis|illustration"
    r"|d’illustration))?"
)
_LABEL = re.compile(
    rf"(?:{_PICTURE}|Cr[eé]dits?(?: (?:photo|image)s?)?|CREDIT) ?[:：]"
    rf"|{_PICTURE}(?: by:?| courtesy(?: of)?| via| ©)|Courtesy(?: of)?(?= )|[©Ⓒ]"
    r"|(?:写真|画像|撮影|イラスト)(?:提供|出典)?[:：＝=/／]"
)
_AGENCIES = (
    "Getty|GETTY|AP|AFP|Reuters|REUTERS|EPA|dpa|APA|Bloomberg|PA|Shutterstock|iStock|Alamy|Unsplash"
    "|Pixabay|Pexels|Flickr|Wikimedia|imago|IMAGO|SIPA|MAXPPP|picture alliance|Keystone|Adobe Stock"
)
_AGENCY = f"(?:{_AGENCIES})"
_BY_AGENCY = re.compile(
    rf"(?:/|\||via) ?{_AGENCY}\b|\b{_AGENCY} ?/|Getty Images|AP Photo|^{_AGENCY}$"
)
_SMALL_WORDS = "for|and|via|of|by|the|pour|für|und|et|photo|images?|picture|alliance|dpa|imago"
# Names, and what stands between them. A credit has few other words.
_NAMES = re.compile(rf"{NAME_PART}|\b(?:{_SMALL_WORDS})\b|\S*[/.@]\w\S*|[\W\d]")
_BRACKETS = re.compile(r" ?[(\[（]([^()\[\]（）\n]{2,140})[)\]）]")
_CAPTION_LABEL = re.compile(
    r"(?:FILE(?: PHOTO)?(?::| [-–—])|(?:Image copyright .{1,60}? )?(?:Image|Media) caption,?"
    r"|Hide caption|(?:Facebook |Twitter |Pinterest ){2}Pinterest) "
    r"|Enlarge(?: this image)? toggle caption .{0,160}$"
)
_SENTENCE_IN_JAPANESE = re.compile("[。、はがを]")
_LONGEST = 160
_MOST_SENTENCES = 6


def without_credits(line: str) -> str:
    r"""Remove pictures' credits, and the labels of captions.

    >>> without_credits("The pier in May. Photo: A. Lee/Example Images\n")
    'The pier in May.\n'
    >>> without_credits("Der Hafen (Foto: dpa) bleibt. Das Bild: ein Hafen ohne Schiffe.")
    'Der Hafen bleibt. Das Bild: ein Hafen ohne Schiffe.'
    """
    text = whole = line.rstrip("\n")
    if label := _CAPTION_LABEL.match(text):
        text = text[label.end() :]
    text = _BRACKETS.sub(lambda found: "" if _is_credit(found[1], 2) else found[0], text)
    text = text[: _tail(text)]
    if text == whole:
        return line
    return text + line[len(whole) :] if (text := text.strip(" |")) else ""


def _tail(text: str) -> int:
    """Where the credits start that end a line."""
    start = max(0, len(text) - _LONGEST)
    ends = [start + end for end in sentence_ends(text[start:])[:-1]]
    bars = [bar.end() for bar in re.finditer(r" \| ", text) if bar.end() >= start]
    labels = [label.start() for label in _LABEL.finditer(text, start) if label[0][-1] in ":：©"]
    starts = [0] * (start == 0) + ends + bars + [at for at in labels if _may_follow(text, at)]
    return next((at for at in sorted(starts) if _is_credit(text[at:])), len(text))


def _may_follow(text: str, at: int) -> bool:
    """Whether a label can open a credit here, though no sentence has ended."""
    before = text[max(0, at - 12) : at].split()[-1:] or [""]
    return text[at - 1 : at] == " " and text[at].isupper() and before[0].istitle()


def _is_credit(text: str, least_chars: int = 8) -> bool:
    if label := _LABEL.match(text):
        names = text[label.end() :]
        if _SENTENCE_IN_JAPANESE.search(names):
            return False
        words, others = len(names.split()), len(_NAMES.sub(" ", names).split())
        if _BY_AGENCY.search(names.strip()):
            return others <= 2 and not names.endswith(("...", "…"))
        return words <= 8 and others <= (2 if words <= 2 else 1) and not _is_sentence(names)
    return (
        len(text) >= least_chars
        and "/" in text + "/" * ("Getty" in text or "AP Photo" in text or " via " in text)
        and bool(_BY_AGENCY.search(text))
        and not _NAMES.sub("", text)
        and not _is_sentence(text)
    )


def _is_sentence(text: str) -> bool:
    return bool(re.search(r"[\w)]{3}[.!?] |[?!„“”\"]", text))


_KEYWORDS = (
    *keywords(
        "hoto|PHOTO|oto|FOTO|mage|Picture|Bild|bild|Grafik|llustration|File|redit|rédit|CREDIT"
        "|graph"
        "|GRAPH|grapher|graphy|graphie|grafie|ource|uelle|rechte|nachweis",
        "|s|S",
        ":| :|：",
    ),
    *keywords("hoto|hotos|mage|mages|icture|llustration|graph|graphs|graphy", " by| courtesy| via"),
    *keywords("写真|画像|撮影|イラスト|提供|出典", ":|：|＝|=|/|／"),
    *keywords("/|/ |via ", _AGENCIES),
    *(f"| {agency}" for agency in keywords(_AGENCIES)),
    *keywords(_AGENCIES, "/| /"),
    *keywords("Courtesy|©|Ⓒ|Getty|AP Photo|\nFILE| caption|Pinterest "),
)
RULE = Rule("credit", without_credits, on="line", keywords=_KEYWORDS)
