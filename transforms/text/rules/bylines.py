"""Who wrote an article, when, and how to reach them."""

from newsmill.transforms.text.rules.rule import Rule
from newsmill.transforms.text.rules.wording import GAP, NAME, NAME_PART, keywords, without_sentences

_NETWORK = "(?:Twitter|X|Facebook|Instagram|LinkedIn|Bluesky|Mastodon|Threads|YouTube|WhatsApp)\\b"
_ADDRESS = r"(?:\S{0,40}@\w|\[email.protected\])"
_SOMEONE = (
    "(?:him|her|them|me|us|the (?:author|reporter|writer)s?"
    rf"|{NAME_PART}(?:,? (?:and )?{NAME_PART}){{0,6}})"
)
_ROLES = (
    "writer|reporter|editor|columnist|correspondent|journalist|contributor|fellow|author"
    "|Redakteur|Redakteurin|Korrespondent|Korrespondentin|journaliste"
)
_ROLE = f"(?:{_ROLES})"
_WIRES = "dpa|AFP|afp|APA|AP|epd|KNA|kna|rtr|Reuters|SID|sda|Agenturen"
_WIRE = f"(?:{_WIRES})"
_NAMES = rf"{NAME}(?:(?:, | and | und | et | & ){NAME}){{0,5}}"
_LONG_GAP = GAP.replace("{0,90}", "{0,200}")
_TO_WHAT = (
    r"(?:reporting(?: to this \w+)?|research to this \w+"
    r"|(?:from [^.\n]{1,40} )?to this (?:report|article"
    r"|story|post))(?: from [^.\n]{1,60}|, (?:which|along with) [^\n]{1,80}$)?(?:[.)]{0,2}$|\. )"
)
_AUTHOR = rf"{NAME} (?:is|ist|est) (?:[\w'’-]{{1,20}},? ){{0,6}}{_ROLE}\b"

_CONTACT = (
    rf"(?:You can (?:also )?f|F)ollow {_SOMEONE}(?: (?:on|at|via) (?:{_NETWORK}|@)|:? @)",
    rf"Follow @|Follow {_SOMEONE} (?:at|on) (?:https?://|www\.|\w{{1,12}}\.com/)",
    rf"(?:Join|Like|Find) us on {_NETWORK}|Schreiben Sie uns {GAP}@",
    rf"(?:You can )?(?:Write to|E-?mail|[Cc]ontact|[Rr]each) {_SOMEONE}(?: at| via|:) {_ADDRESS}",
    rf"(?:S?[Hh]e|They|{NAME}|{NAME_PART}) (?:can|may) be (?:reached|contacted|followed) {GAP}"
    rf"(?:{_ADDRESS}|{_NETWORK})",
    r"S?[Hh]e tweets (?:at |as )?@|(?:Twitter|E-?mail): ?\S{0,40}@\S{1,40}$",
    rf"(?:Folgen Sie|Folgt? uns|Folge uns) {GAP}\b(?:auf|bei) {_NETWORK}",
    rf"(?:Suivez|Rejoignez|Retrouvez)[- ]{GAP}sur {_NETWORK}",
)
_ANY_CONTACT = "|".join(_CONTACT)
_BYLINE = (
    *_CONTACT,
    # A list of names has many initials and abbreviations, so this takes whole lines too.
    r"(?=[^\n]{0,400}contributed)"
    rf"(?:^(?:(?![a-z]{{4}}[.!?][\"”]? )[^\n]){{0,400}}?|{_LONG_GAP})\bcontributed {_TO_WHAT}",
    rf"^{GAP}\b(?:writers?|reporters?) {NAME}[^\n]{{0,200}} contributed\.$",
    rf"^(?:{_NAMES}|{NAME_PART}) reported from {NAME_PART}(?:,? {NAME_PART}){{0,3}}$",
    rf"^(?:Contributing|Mitarbeit): (?:The )?{NAME_PART}[^\n]{{0,300}}$",
    r"(?:(?:With )?[Aa]dditional r|[Ww]ith r|R)eporting by "
    rf"(?:[^\s']{{1,20}} ?\w{{0,9}}['’]s? )?{NAME}(?= in [A-Z]| and [A-Z]|[,;/)]|\.?$)"
    rf"(?![^\n]{{0,300}}\b(?:that|was|has|show|said|found|reveal|suggest))[^\n)]{{0,300}}",
    rf"^(?:With assistance (?:by|from)|Additional reporting:) {NAME}[^\n]{{0,300}}$",
    rf"^Mit {_NAMES} sprach(?:en)? {_NAMES}\.?$|^(?:Das (?:Interview|Gespräch) führte|Interview:"
    rf"|Propos recueillis par) {_NAMES}\.?$",
    rf"(?:Editing|Writing|Edited) by {NAME}[;.)]",
    rf"^(?:By|BY|Par) {_NAMES}(?:, (?:{NAME_PART} ?){{1,4}}(?:\w{{1,12}} )?{_ROLE}?)?(?<![.])$",
    rf"(?:Avec |avec |Mit Material (?:von|der) |[Mm]it |Quelle: )?{_WIRE}(?:/\w{{2,9}}){{1,4}}\)?$",
    rf"(?:Avec |avec |Mit (?:Material (?:von|der) )?|Quelle: ){_WIRE}[.)]?$",
    r"(?:(?:\w{1,6} ){1,2}\| )?Reportage (?:\w{1,6} :? ?)?"
    r"(?:[A-ZÉ][.-]{1,2} ?){1,3}[A-ZÉ][^\n]{0,160}$",
    r"^(?:取材・文|文)[＝=／/：][^。\n]{2,30}$",
    # A note on the author is known as one by the way to reach them, or by ending the article.
    rf"^{_AUTHOR}[^\n]{{0,400}}?\. (?:{_ANY_CONTACT})[^\n]{{0,200}}$",
    rf"^{_AUTHOR} (?:for|at|with|of|based|living|bei|à|au)\b"
    r"(?![^\n]*(?: who was |[a-z]day\b))[^\n\"“]{0,250}\Z",
)


def without_bylines(line: str) -> str:
    """Remove bylines, agencies' sign-offs, and how to follow or reach the author.

    >>> without_bylines("Trade rose. (Reporting by Ann Lee in Oslo; Editing by Bo Ek)")
    'Trade rose.'
    >>> without_bylines("Reporting by Ann Lee has shown that storms contributed to this story too.")
    'Reporting by Ann Lee has shown that storms contributed to this story too.'
    """
    return without_sentences(line, _BYLINE)


_KEYWORDS = (
    *keywords(
        "Follow |can follow |also follow |Write to |Email|E-mail|Contact |Reach |can email"
        "|can contact|can reach|e tweets |Twitter:| be reached| be contacted| be followed"
        "|Folgen Sie|Folgt uns"
        "|Folge uns|Suivez|Rejoignez|Retrouvez|contributed to this|contributed re|contributed from"
        "|Contributing:|Mitarbeit:|eporting by|Editing by|Writing by|Edited by|\nBy |\nBY |\nPar "
        "|With assistance |al reporting:| sprach | sprachen | führte |Interview:|recueillis par"
        "|Reportage | us on |Schreiben Sie uns|contributed."
        "| reported from "
    ),
    *keywords(_WIRES, "/"),
    *keywords("vec |Mit |Material von |Material der |Quelle: ", _WIRES),
    *keywords("文", "＝|=|／|/|："),
    *keywords(_ROLES, " for | at | with | of | based | living | bei | à | au "),
)
RULE = Rule("byline", without_bylines, on="line", keywords=_KEYWORDS)
