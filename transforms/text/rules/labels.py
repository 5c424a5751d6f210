"""What a page says about an article: advertisements' labels, time stamps and copyright."""

from newsmill.transforms.text.rules.rule import Rule
from newsmill.transforms.text.rules.wording import GAP, any_case, keywords, without_sentences

_AD = (
    "Advertisement|ADVERTISEMENT|Anzeige|ANZEIGE|Werbung|WERBUNG|Publicité|PUBLICITÉ|Sponsored"
    "|広告|スポンサーリンク|スポンサードリンク"
)
_GOES_ON = (
    r"(?i:(?:story|article|content) continue[sd] (?:below|after)(?: th(?:is|e))?(?: ad\w{0,11})?"
    r"|scroll to continue(?: with content)?|continue reading (?:below|the main story)"
    r"|la suite après (?:la|cette) publicité|weiter ?(?:lesen|geht es) nach der "
    r"(?:anzeige|werbung))"
)
_AGO = (
    r"(?:about |over )?(?:\d{1,3}|an?) ?(?:sec|min|h|day|week|month)\w{0,6} ago"
    r"|vor (?:etwa )?\d{1,3} (?:Sek|Min|St|Tag|Woche|Monat)\w{0,5}\.?"
    r"|il y a (?:environ )?\d{1,3} ?(?:sec|min|h|jour|semaine|mois)\w{0,6}|\d{1,3}(?:分|時間|日)前"
)
_DATED = (
    "(?:Last |Zuletzt )?(?:updated|published|posted|aktualisiert|veröffentlicht|publié|mis à jour)"
)
_WHEN = r"(?:[\d\W]|[ap]\.?m\b|[a-zà]{1,3}\b|[a-z]{3,6}day|Uhr|(?-i:[A-Z][a-zä]{2,8})(?=\.? \d))"
_RESERVED = (
    "(?i:All rights reserved|Alle Rechte vorbehalten|Tous droits réservés|Reproduction interdite)"
)
# The opening bracket of (C) is taken for an ornament.
_COPYRIGHT = r"(?:Copyright|COPYRIGHT|©|\(?[Cc]\))"

_LABEL = (
    rf"^(?:(?:{_AD}|{_GOES_ON})[-–—.:)\]】 ]{{0,4}}){{1,3}}$",
    r"(?:ADVERTISEMENT|Advertisement|ANZEIGE|PUBLICITÉ)$",
    rf"^(?i:(?:{_DATED}:? )?(?:{_AGO}))$",
    rf"^(?i:(?:This (?:story|post|article) was )?{_DATED}(?=[^\n]{{0,40}}\d){_WHEN}{{4,50}}+)$",
    r"^(?i:\d{1,2}[ -]min(?:ute)?s? (?:read|de lecture)|(?:Lesezeit|Lesedauer|Temps de lecture"
    r"|Reading time) ?:? (?:ca\. )?\d{1,2} ?min\w{0,5}\.?)$",
    r"^(?:Slideshow|Gallery|Fotostrecke|Bildergalerie|Diaporama) \(\d{1,3} \w{5,6}\)$",
    r"This (?:story|article|post) (?:has been|was|will be) updated\.?\)?$",
    r"This is a (?:developing|breaking news) story\b[^\n]{0,60}$",
    r"^(?:This|A version of this) (?:article|story|post|piece|column) (?:was )?"
    r"(?:originally|first) "
    r"(?:appeared|published) (?:in|on|at|by) [^\n]{2,80}$",
    r"^Dieser (?:Artikel|Beitrag|Text) (?:wurde|erschien) [^\n]{0,40}"
    r"(?:erstmals|zuerst) [^\n]{2,80}$",
    rf"(?:{_COPYRIGHT} ?){{1,2}}(?:19|20)\d\d\b(?! (?!by )[a-z]+ [a-z])"
    rf"(?:{GAP}\.?$|{GAP}\. ?(?:Used|Reprinted) [^\n]{{0,99}}$)",
    rf"(?:{_COPYRIGHT}[^\n]{{0,130}}?|^){_RESERVED}(?! [a-z]{{2,3}} )(?:[^\n]{{0,80}}$)?",
    r"This material may not be published, broadcast",
    r"[^。\n]{0,30}無断(?:で|での)?(?:転載|複製)[^。\n]{0,20}"
    r"(?:禁じます|禁止します|禁ず|禁止)[。）)]?$",
)


def without_labels(line: str) -> str:
    r"""Remove an advertisement's label, a time stamp or a copyright notice.

    >>> [without_labels(line) for line in ("- Anzeige -\n", "about 3 hours ago", "Years ago.")]
    ['', '', 'Years ago.']
    >>> without_labels("It reopened. © 2031 Town Notes. All rights reserved.")
    'It reopened.'
    """
    return without_sentences(line, _LABEL)


_KEYWORDS = (
    *keywords(_AD),
    *keywords(
        any_case(
            "Story continue|Article continue|Content continue|Scroll to|Continue reading"
            "|La suite apr"
            "|nach der Anzeige|nach der Werbung| ago\n|\nVor |\nIl y a |Updated|Published|Posted"
            "|Aktualisiert|Veröffentlicht|Publié|Mis à jour|min read|minute read|minutes read"
            "| de lecture|Lesezeit|Lesedauer|Reading time|Copyright|ights reserved"
        )
    ),
    *keywords("his ", "article|story|post|piece|column|material|is a dev|is a breaking"),
    *keywords("Slideshow|Gallery|Fotostrecke|Bildergalerie|Diaporama", " ("),
    *keywords("Dieser ", "Artikel|Beitrag|Text"),
    *keywords("\n|Last |Zuletzt ", "vor |il y a |updated|published|posted|aktualisiert|publié"),
    *keywords("前\n|©|(C)|(c)|Rights Reserved|Rechte vorb|droits rés|Reproduction i|無断"),
)
RULE = Rule("label", without_labels, on="line", keywords=_KEYWORDS)
