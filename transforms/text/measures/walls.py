"""Pages that a crawler got in place of the story: errors, checks for robots, log-ins, consent."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import Flags, chosen, matching
from newsmill.transforms.text.rules.walls import is_of_a_wall

_CODE = "(?:40[0134]|410|429|451|50[0234])"
_STATUS = f"(?:(?:http |error |fehler |erreur )*{_CODE}(?: error|エラー)?[ :|–-]*)"
# No story has one of these as its headline.
_SURE = (
    "(?:page|file|article) not found|bad gateway|(?:internal )?server error|gateway time-?out"
    "|service (?:temporarily )?unavailable|access to this page has been denied"
    "|(?:this )?page (?:is )?(?:unavailable|not available|doesn.t exist)"
    "|(?:seite|artikel) nicht (?:gefunden|verfügbar)"
    "|page (?:introuvable|non trouvée|inexistante)|cette page n.existe pas"
    "|(?:お探しの)?(?:ページ|記事)[がは]見つかりません(?:でした)?|アクセスが拒否されました"
    "|just a moment|one moment,? please|(?:human|bot) verification|pardon our interruption"
    "|checking your browser|verify(?:ing)? (?:that )?you are (?:a )?human"
    "|(?:please )?enable (?:javascript|js|cookies)|javascript is (?:disabled|not available)"
    "|(?:nur )?einen moment,? bitte|veuillez patienter"
    "|しばらくお待ちください|javascriptを有効にしてください"
    r"|subscribe to (?:read|continue)(?: reading)?|(?:login|subscription) required"
    r"|before you continue to \w+|bevor sie (?:zu \w+ )?(?:fortfahren|weitergehen)"
    r"|cookie (?:settings|notice)|(?:cookie|datenschutz)-?einstellungen|gestion des cookies"
)
# A story may have one of these, so the rest of the page decides.
_LIKELY = (
    "not found|forbidden|unauthorized|bad request|too many requests|access denied|error"
    "|(?:request|you have been) blocked|(?:content )?(?:unavailable|not available)"
    "|nicht gefunden|zugriff verweigert|accès refusé|please wait|attention required"
    "|are you a (?:robot|human)|(?:security|robot) check|captcha|redirecting|(?:nur )?einen moment"
    "|sicherheitsprüfung|sind sie ein (?:mensch|roboter)|un instant|vérification de sécurité"
    "|êtes-vous un (?:robot|humain)|セキュリティ(?:チェック|確認)|log ?in|sign in|anmelden"
    "|before you continue|avant de continuer|se connecter|connexion|ログイン|お知らせ"
    r"|(?:有料)?会員(?:登録|限定)(?:記事)?|(?:\S+ ){0,3}(?:cookies?|privacy|données),?(?: \S+){0,2}"
)
_SITE_NAME = r"[^\s|]+(?: [^\s|]+){0,2}"
_OF_AN_ERROR = re.compile(
    r"(?i)\b(?:th(?:e|is|at)|requested) (?:requested )?(?:page|url|server|resource|web ?site)\b"
    r"|nginx|apache/|cloudflare|\b(?:die|diese|angeforderte|gesuchte) seite\b|\b(?:cette|la) page\b"
    "|ページ|エラー"
)
_LONGEST_BYTES = 1_000
_LONGEST_LEFTOVER_BYTES = 80


def are_walls(texts: pa.Array, lost_notice: Flags) -> Flags:
    r"""Which texts have a wall's headline and no story. Cleaning may have taken their notice.

    >>> texts = ["Just a moment...", "404 Not Found\nnginx", "Access denied\nThe ramp is steep."]
    >>> texts += ["ページが見つかりません", "404 jobs go"]
    >>> are_walls(pa.array(texts), np.zeros(5, bool)).tolist()
    [True, True, False, True, False]
    """
    found = np.array(pc.binary_length(texts)) <= _LONGEST_BYTES
    found &= matching(texts, _headline(f"{_STATUS}|{_STATUS}?(?:{_SURE}|{_LIKELY})"))
    sure = matching(
        texts.filter(found), _headline(f"{_STATUS}(?:{_LIKELY})?|{_STATUS}?(?:{_SURE})")
    )
    found[found] = list(map(_has_no_story, chosen(texts, found), sure, lost_notice[found]))
    return found


def _headline(wordings: str) -> str:
    """A pattern for the whole first line, but for the site's name at either end."""
    return (
        rf"(?i)^(?:{_SITE_NAME} [|–-] )?(?:oops\W*)?(?:{wordings})"
        rf"[ .…!?。]*(?:(?: [|–—·-] |｜){_SITE_NAME})?(?:\n|$)"
    )


def _has_no_story(text: str, is_sure: bool, lost_notice: bool) -> bool:
    body = text.partition("\n")[2]
    if lost_notice and (is_sure or len(body.encode()) <= _LONGEST_LEFTOVER_BYTES):
        return True
    sentences = [line for line in body.split("\n") if not _is_button(line)]
    of_a_wall = all(_OF_AN_ERROR.search(line) or is_of_a_wall(line) for line in sentences)
    return of_a_wall and (is_sure or lost_notice or bool(sentences))


def _is_button(line: str) -> bool:
    return len(line.encode()) <= 24 and not line.endswith((".", "。"))
