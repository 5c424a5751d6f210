"""Pages that a crawler got in place of the story: errors, checks for robots, log-ins, consent."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import Flags, chosen, matching
from newsmill.transforms.text.rules.notice_wordings import SUBJECTS
from newsmill.transforms.text.rules.wording import any_of

_STATUS = (
    "(?:(?:http |error |fehler |erreur )*(?:40[0134]|410|429|50[0234])(?: error|エラー)?[ :|–-]*)"
)
_ERRORS = (
    "(?:page |file |article )?not found|forbidden|unauthorized|bad (?:gateway|request)"
    "|(?:internal )?server error|service (?:temporarily )?unavailable|too many requests"
    "|gateway time-?out|access (?:to this page has been )?denied|(?:request|you have been) blocked"
    "|(?:this )?(?:page|content) (?:is )?(?:unavailable|not available|doesn.t exist)"
    "|(?:seite |artikel )?nicht gefunden|zugriff verweigert|seite nicht verfügbar"
    "|page (?:introuvable|non trouvée|inexistante)|cette page n.existe pas|accès refusé"
    "|(?:お探しの)?(?:ページ|記事)[がは]見つかりません(?:でした)?|アクセスが拒否されました"
)
_CHECKS = (
    "just a moment|one moment,? please|please wait|attention required|are you a (?:robot|human)"
    "|(?:human|bot) verification|(?:security|robot) check|captcha|pardon our interruption"
    "|checking your browser|verify(?:ing)? (?:that )?you are (?:a )?human|redirecting"
    "|(?:please )?enable (?:javascript|js|cookies)|javascript is (?:disabled|not available)"
    "|(?:nur )?einen moment(?:,? bitte)?|sicherheitsprüfung|sind sie ein (?:mensch|roboter)"
    "|un instant|veuillez patienter|vérification de sécurité|êtes-vous un (?:robot|humain)"
    "|しばらくお待ちください|セキュリティ(?:チェック|確認)|javascriptを有効にしてください"
)
_GATES = (
    r"log ?in|sign in|subscribe to (?:read|continue)(?: reading)?|(?:login|subscription) required"
    r"|before you continue(?: to \w+)?|we value your privacy|(?:your )?privacy (?:choices|settings)"
    r"|cookie (?:consent|settings|notice)|anmelden|bevor sie (?:zu \w+ )?(?:fortfahren|weitergehen)"
    r"|(?:cookie|datenschutz)-?einstellungen|se connecter|connexion|avant de continuer"
    r"|gestion des cookies|ログイン|会員登録"
)
_SITE_NAME = r"[^\s|]+(?: [^\s|]+){0,2}"
# The whole first line, but for the site's name at either end.
_HEADLINE = (
    rf"(?i)^(?:{_SITE_NAME} [|–-] )?(?:oops\W*)?"
    rf"(?:{_STATUS}|{_STATUS}?(?:{_ERRORS})|{_CHECKS}|{_GATES})"
    rf"[ .…!?。]*(?:(?: [|–—·-] |｜){_SITE_NAME})?(?:\n|$)"
)
_OF_AN_ERROR = (
    r"(?i:\bpage\b|server|request|error|nginx|cloudflare|\bseite|fehler|erreur|ページ|エラー)",
)
_LONGEST_BYTES = 1_000


def are_walls(texts: pa.Array) -> Flags:
    r"""Which texts have a wall's headline, and no line but on a wall's subjects.

    >>> texts = ["Just a moment...", "404 Not Found\nnginx", "Access denied\nThe ramp is steep."]
    >>> are_walls(pa.array([*texts, "ページが見つかりません", "404 jobs go"])).tolist()
    [True, True, False, True, False]
    """
    found = np.array(pc.binary_length(texts)) <= _LONGEST_BYTES
    found &= matching(texts, _HEADLINE)
    subject = any_of((*SUBJECTS, *_OF_AN_ERROR))
    found[found] = [
        all(subject.search(line) or _is_button(line) for line in text.split("\n")[1:])
        for text in chosen(texts, found)
    ]
    return found


def _is_button(line: str) -> bool:
    return len(line.encode()) <= 24 and not line.endswith((".", "。"))
