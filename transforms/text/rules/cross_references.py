"""Pointers to other articles, which stand between an article's paragraphs or after them."""

import re

from newsmill.transforms.text.rules.rule import Rule
from newsmill.transforms.text.rules.wording import GAP, any_case, keywords, without_sentences

# These say that a link follows, wherever they stand.
_PLAIN_LABELS = (
    "Related(?: (?:articles?|stor(?:y|ies)|posts?|content|coverage|reading|links?|news|video))?"
    "|Read (?:more|also|next|this next)|Also (?:read|see)|See (?:also|more|related)"
    "|Now (?:read|watch)"
    "|Don['’]t miss|You (?:may|might) also like|Further reading|Go deeper|Full coverage"
    "|More on this(?: story| topic)?|Recommended (?:for you|stories|reading)"
    "|Lesen? (?:Sie )?(?:auch|dazu|hierzu|mehr)(?: auch| dazu| zum Thema)?|Auch interessant"
    "|Mehr (?:lesen|dazu|zum Thema)(?: hier)?|Weiterlesen|Siehe auch|Passend (?:dazu|zum Thema)"
    "|Das könnte (?:Sie|dich) auch interessieren|Ähnliche (?:Artikel|Beiträge)"
    "|(?:[ÀA] )?(?:lire|voir) (?:aussi|également|ensuite)|Sur le même (?:sujet|thème)"
    "|Articles? (?:liés?|similaires|connexes)"
    "|関連(?:記事|リンク|ニュース|情報|サイト)|(?:あわせて|合わせて)読みたい|おすすめ記事"
    "|こちらもおすすめ"
)
# These may also open a sentence of the story, so what follows them must look like a headline.
_LOOSE_LABELS = (
    "Watch|Watch more|Listen|See|Check out|Video|Photos|Gallery|Quiz|Earlier|Previously|[ÀA] lire"
    "|In case you missed it"
)
_ELSEWHERE = "Also on|More (?:from|on|in|at)|Read more (?:from|on|about|at)"
_CAPITAL = "(?![a-zß-ÿ])"
_LABEL = f"{_CAPITAL}(?i:{_PLAIN_LABELS})"
_SEPARATOR = r"(?: ?[:：|>»›→]{1,3}| [-–—]|[】\]])"
# No sentence ends in it, and no full stop ends it.
_HEADLINE = r"(?:(?![a-zß-ÿ]{4}[.。] )[^\n。]){8,220}+"
_NO_FULL_STOP = r"(?<![a-zß-ÿ\d][.:])(?<![.][\"”’)])$"

_POINTER = (
    rf"^{_LABEL}{_SEPARATOR}[^\n]{{8,160}}{_NO_FULL_STOP}",
    rf"{_LABEL}{_SEPARATOR}(?! [a-z]){_HEADLINE}$",
    r"^(?:More|MORE):$",
    rf"^(?:More|MORE|Read|READ): ?{_CAPITAL}[^\n]{{8,130}}{_NO_FULL_STOP}",
    # At an article's end, these may be all of its description.
    rf"^{_CAPITAL}(?i:{_LOOSE_LABELS}) ?: ?{_CAPITAL}{_HEADLINE}{_NO_FULL_STOP}(?=\n)",
    rf"^{_CAPITAL}(?i:{_ELSEWHERE})(?: [\w.'’]{{1,20}}){{1,4}}: {_CAPITAL}{_HEADLINE}"
    rf"{_NO_FULL_STOP}",
    r"^[^\n]{15,150}[^.,\n] Read more(?=\n)",
    rf"^(?:LIRE|[ÀA] LIRE|VOIR) AUSSI\b{_HEADLINE}$",
    rf"(?:Read|Learn|Find out|You can read(?= more about)) more {GAP}\b"
    rf"(?:here|at this link)[.:)]{{0,2}}$",
    rf"^For (?:more|a graphic)\b{GAP}[,:] (?:please )?(?:visit|see|click|go to|check out)\b"
    r"[^\n]{5,120}(?<! the)$",
    rf"^Read more (?:about|from|on|at) {GAP}[^:\n]$",
    rf"Lesen Sie (?:(?:auch |dazu )?(?:hier|unser\w*)|dazu|mehr|alles|hierzu) {GAP}[.:]?$"
    rf"|(?=[^\n]{{0,90}}lesen Sie hier){GAP}\blesen Sie hier[.:]?$",
    rf"(?:Mehr|Alles|Weitere Informationen) (?:dazu|darüber|zum Thema) {GAP}\bhier[.:)]{{0,2}}$",
)
_HEADING = (
    rf"[^\w\n]{{0,4}}(?:{_LABEL}|(?:More|MORE) (?i:from|in|on) [^\n.]{{1,30}}:)[^\w\n]{{0,4}}"
)
_LINK = rf"\n++(?=http|[^a-z.,;)])[^\n]{{8,160}}+(?<![。、,]){_NO_FULL_STOP}"
_BULLETED = r"\n++[-–•・*>»►▶→][^\n]{2,200}+$"
_ADDRESS = r"(?:\n++https?://\S{1,200}+$)?"
_LIST = re.compile(
    rf"\n\n?{_HEADING}$(?:(?:{_BULLETED}{_ADDRESS}){{1,30}}+|(?:{_LINK}){{0,30}}+\Z"
    rf"|(?:{_LINK}(?={_LINK})){{1,5}}|{_LINK}(?<!\?))$",
    re.MULTILINE,
)


def without_pointers(line: str) -> str:
    """Remove a label such as "Related:", with the headline that follows it in its line.

    >>> without_pointers("Le port rouvre. À lire aussi : Le phare sera repeint")
    'Le port rouvre.'
    >>> without_pointers("More: the pier will be painted too.")
    'More: the pier will be painted too.'
    """
    return without_sentences(line, _POINTER)


def without_link_lists(text: str) -> str:
    r"""Remove a line such as "Related", with the headlines under it.

    Amid the article, the last of several stays unless they have bullets: it may be a heading.

    >>> without_link_lists("Er kam.\nLesen Sie auch\nDer Turm wankt\nDie Folgen\nEr ging.")
    'Er kam.\nDie Folgen\nEr ging.'
    """
    return _LIST.sub("", text)


_LABEL_CUE = f"(?i:{_PLAIN_LABELS})"
LISTS = Rule(
    "link_list",
    without_link_lists,
    on="article",
    cue=rf"\n[^\w\n]{{0,4}}(?:{_LABEL_CUE}[^\w\n]{{0,4}}(?:\n|$)|(?i:More (?:from|in|on) ))",
)
_LAST_WORDS = (
    "Related|article|articles|story|stories|posts|content|coverage|reading|links|news|video| more"
    "| also| next| read| see| watch| miss| like| deeper| this|Recommended| for you| auch|dazu|zu"
    "| mehr|Thema|interessant| lesen|Weiterlesen|interessieren|Artikel| aussi| également| ensuite"
    "| sujet| thème| lire|Read|More|Watch|Listen|See| out|Photos|Gallery|Quiz|Earlier"
    "|Previously"
)
_KEYWORDS = (
    *keywords(any_case(_LAST_WORDS), ":| :"),
    *keywords(
        any_case("Related|Read more|Lesen Sie|Lire aussi|Voir aussi|Also on |Mehr zum Thema")
    ),
    *keywords("More |MORE ", "from|on|in|at|FROM|ON|IN"),
    *keywords(
        "ire aussi|oir aussi|lesen Sie|read more|Learn more"
        "|For more|For a graphic|Find out more|Mehr da|Alles da|Alles zum|Weitere Informationen"
    ),
    *keywords(
        "関連記事|関連リンク|関連ニュース|関連情報|関連サイト|読みたい|おすすめ記事"
        "|こちらもおすすめ"
    ),
)
RULE = Rule("cross_reference", without_pointers, on="line", keywords=_KEYWORDS)
