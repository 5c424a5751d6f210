"""What the wording of a repeated passage says about it, in English, German, French and Japanese.

Wording alone removes nothing here. It only settles cases that the counts leave open.
"""

import re
from functools import lru_cache

# A site speaks to its reader, or of itself.
_OF_A_SITE = re.compile(
    r"©|\w@\w|\[email|[®™] ?&"
    r"|著作権|無断(?:転載|複製)|有料会員|会員(?:登録|限定(?:です|記事))|ログイン|購読|クリック|こちら|残り\d+文字"
    r"|(?:ご\w{1,3}|お\w{2,3}|参照して)(?:ください|下さい)"
    r"|お問い?合わ?せ|フォローし|メルマガ|メールマガジン|(?:当|本|この)(?:サイト|記事|ブログ)"
    r"|\b(?:subscri(?:be\b|bing|ption)|newsletter|sign(?:ing)? (?:up|in)\b|log ?in\b|click"
    r"|use cookies|cookie (?:policy|settings)|javascript|inbox|copyright|rights reserved"
    r"|privacy policy|terms of (?:use|service)|advertisement|sponsored (?:by|content)"
    r"|affiliate link"
    r"|stay (?:up to date|informed|connected)|follow (?:us|me|him|her|our|@|.{1,40} on\b)"
    r"|(?:our|the free) (?:app|readers|journalis|podcast)|(?:updated|posted|published) at \d"
    r"|th(?:is|e full) (?:article|story|post|content|material|video|page|site|column|image|episode)"
    r"|contributed (?:to this|report)|read (?:more|next|also)|sharing options"
    r"|(?:toggle|hide|image|media) caption|(?:contact|email|support|join|let) us\b"
    r"|your (?:browser|account|e-?mail|support)"
    r"|abonn|abo\b|anmelden|registrieren|klicken|datenschutzerkl|nutzungsbeding|rechte vorbehalten"
    r"|(?:folgen|lesen|finden|erhalten|hören|sehen|testen|können|haben) sie (?:uns|auch|hier|mehr)"
    r"|diese[rmns]? (?:artikel|text|beitrag|inhalt)|(?:ihr|dein)e?[mnrs]? (?:browser|konto)"
    r"|inscrivez|connectez|cliquez|suivez|retrouve[zr]|droits réservés|téléchargez"
    r"|(?:sur|à) notre (?:forum|site|page)"
    r"|(?:lire|voir) aussi|ce(?:t article| reportage| contenu| sujet| texte)"
    r"|ci-dess[ou]+s|(?:article|posted) by\b|votre (?:compte|navigateur))",
    re.IGNORECASE,
)
# These words tell only in a line that is too short to be a sentence.
_OF_A_LIST = (
    r"関連|おすすめ記事|オススメ記事|人気記事|ランキング|新着|あわせて|合わせて|タグ|カテゴリ"
    r"|\b(?:related(?! work)|recommended (?:for|stor|art)|(?:also|most) (?:read|popular|viewed)"
    r"|(?:read|see) (?:more|also|next)|more (?:from|on|stories|news|in)\b|trending|more information"
    r"|you (?:may|might)|tag(?:s|ged)\b|topics\b"
    r"|mehr (?:zum?|aus|von)\b|auch interessant|lesen sie|ähnliche|meistgelesen"
    r"|weitere (?:artikel|informationen)"
    r"|schlagw|(?:lire|voir) (?:aussi|également)|même (?:sujet|thème)|les plus lus|mots.clés)"
)
_OF_A_BUTTON = (
    r"広告|スポンサー|拡大|もっと見る|コメント|シェア|ツイート|フォロー|印刷|目次|続き"
    r"|\b(?:ads?|advert\w*|sponsor\w*|pr|share|tweet|comments?|continue[ds]?|loading|skip|scroll"
    r"|facebook|twitter|whatsapp|slideshow|gallery|download|scrolling"
    r"|paid (?:content|post)|partner content|vergrößern|agrandir"
    r"|contenu (?:partenaire|sponsorisé)"
    r"|enlarge|replay|listen|views|copied"
    r"|video|photos?|close|ago"
    r"|anzeige|werbung|teilen|drucken|kommentare?|weiter(?:lesen)?"
    r"|publicité|partage[rz]?|imprimer|commentaires?|la suite)\b"
)
_LIST = re.compile(_OF_A_LIST, re.IGNORECASE)
_CONTROL = re.compile(f"{_OF_A_LIST}|{_OF_A_BUTTON}", re.IGNORECASE)
_SECTION = re.compile(
    r"\W*(?:はじめに|初めに|概要|背景|目的|前提|要約|要点|結論|まとめ|おわりに|終わりに|材料|作り方|TL"
    r"|intro|abstract|summary|overview|background|key (?:points|takeaways)|highlights|wh(?:at|y)\b"
    r"|interviewer|guest|[QA]$|frage|antwort|編集部|聞き手"
    r"|at a glance|pros\b|cons\b"
    r"|conclusion|verdict|ingr[eé]dients|einleitung|einführung|überblick|hintergrund|zusammenfassung"
    r"|das wichtigste|fazit|zutaten|résumé|contexte|l.essentiel|en bref)",
    re.IGNORECASE,
)
_PERSONAL = re.compile(
    r"\b(?:I|[Ww]e|[Oo]ur|[Yy]our?|[Ww]ir|[Uu]nsere?[mnrs]?|(?<=\w )(?:Sie|Ihre?[mnrs]?)"
    r"|[Nn]ous|[Vv]ous|[NnVv]o(?:s|tre))\b|ます"
)
_NAME = re.compile(
    r"[A-ZÀ-Ý][\w.]+ [A-ZÀ-Ý]\w* [A-ZÀ-Ý]|. [A-ZÀ-Ý]\w+ [A-ZÀ-Ý]|[A-Z]{2}|[ァ-ヶ]{3}|新聞"
)
_CODE = re.compile(r"\A[\])};,]+\Z|[{;]\Z| :?= |[a-z]\((?!s\))")
_LOWER_CASE_WORD = re.compile(r"(?<![\w@./'’-])[a-zß-ÿ]++(?![\d@_]|\.\w)|[ぁ-ゖ]+")
_QUOTATION_MARK = re.compile(r'(?P<opens>[„「]|(?<![^\s(:])(?:[“"»](?=[^\s,.;:)])|«))|[“”"«»」]')


def is_a_sites_own(text: str, is_label: bool) -> bool:
    """Whether a passage has the wording of a page. A label is a line of a few words.

    >>> is_a_sites_own("Story Continued Below", True), is_a_sites_own("Talks continued.", False)
    (True, False)
    """
    return bool(_OF_A_SITE.search(text) or (is_label and _CONTROL.search(text)))


def is_code(text: str) -> bool:
    return bool(_CODE.search(text))


def is_impersonal(text: str) -> bool:
    """Whether a sentence neither names nor addresses anyone, like the stock sentences of news.

    >>> is_impersonal("Police are investigating."), is_impersonal("A Bay Group company.")
    (True, False)
    """
    return not _NAME.search(text) and not is_personal(text)


def is_personal(text: str) -> bool:
    """Whether the writer speaks of themselves or to the reader, as news does not."""
    return bool(_PERSONAL.search(text))


@lru_cache(1 << 12)
def opens_a_list(label: str) -> bool:
    """Whether a label announces links to other pages."""
    return bool(_LIST.search(label))


def opens_a_section(label: str) -> bool:
    """Whether a label is a heading of the story, even as its first or last line."""
    return bool(_SECTION.match(label))


def is_a_value(text: str) -> bool:
    """Whether some words are names and numbers rather than prose.

    >>> is_a_value("Ann Lee and Bo de Vries"), is_a_value("the mayor, who left")
    (True, False)
    """
    return len(_LOWER_CASE_WORD.findall(text)) <= 2


def is_speech(before: str, text: str) -> bool:
    """Whether much of a passage is in quotation marks, given what precedes it in its line.

    >>> is_speech("He said: “No. ", "Never."), is_speech("“No,” he said. ", "Read “Pier” online.")
    (True, False)
    """
    quoted, start = 0, None
    for mark in _QUOTATION_MARK.finditer(before + text):
        at = max(0, mark.start() - len(before))
        quoted += 0 if start is None else at - start
        start = at if mark["opens"] else None
    return 5 * (quoted + (0 if start is None else len(text) - start)) > 2 * len(text)
