"""How notices are worded that ask for consent, JavaScript, payment, or proof of being human."""

from newsmill.transforms.text.rules.wording import keywords

# Each wording is matched at the start of one sentence, whatever its case. `~` is any few words.
_SITE = "(?:th(?:is|e|at)|our) (?:web ?site|site|page|app|content|video|embed|article|story)"
_TO_READ = (
    "to (?:continue|keep) reading"
    "|to (?:read|unlock|access|view) (?:this|the (?:full|rest of th(?:e|is))) (?:article|story)"
)
# A crawler may have joined a kicker to the notice.
_KICKER = r"(?:[^\s.,:]{1,30} ){0,3}"
_ENGLISH = (
    rf"{_KICKER}(?-i:This) (?:article|story|content) "
    "(?:is only available|can only be read|requires) ~subscri",
    rf"(?:we(?: and our ~)?|{_SITE}) (?:also )?uses? ~\bcookies\b(?! in| as| inst)",
    r"by (?:continuing|clicking|using|staying|browsing)~you (?:agree|consent|accept)",
    r"we (?:value|care about|respect) your privacy|accept all(?: cookies)?$",
    rf"{_SITE} (?:is (?:provided|hosted) by ~(?:cookies|consent)|(?:requires|needs) javascript)",
    rf"~javascript (?:is|seems|appears|must|has been) ~(?:abled|required|off|available)"
    rf"~(?:(?:your|this) browser|{_SITE}|continue)",
    r"javascript is (?:disabled|required|not available)\W?$",
    r"(?:~please|you (?:need to|must)) (?:enable|turn on|activate|allow|accept) ~"
    r"(?:javascript|js\b|cookies)",
    r"(?:enable|turn on) (?:javascript|cookies)~to (?:continue|use|view|see|run)",
    r"your browser (?:does not|doesn.t) support|please (?:upgrade|update) your browser",
    r"(?:please|you are using an?) ~\bad[ -]?block",
    r"(?:checking|verifying) (?:your browser|(?:if |that )?(?:you are|(?:your|the site) conn))",
    r"(?:please )?(?:verify|confirm|prove|complete|press)~you(?: are|.re) (?:a |not a )?"
    r"(?:human|(?:ro)?bot)",
    r"(?:we|our systems?)(?: have|.ve| has)? detected unusual (?:activity|traffic)",
    r"(?:sorry, )?you (?:have been blocked\W?$|(?:do not|don.t) have permission to access)",
    rf"{_SITE} is using a security service|(?:\w+ )?ray id: ?\w",
    rf"{_SITE} is (?:only |exclusively |available |reserved ){{0,2}}(?:for|to) "
    r"(?:our |paid |paying |premium )?(?:subscribers|members)|already a (?:subscriber|member)\?",
    r"you (?:must|need to) be (?:logged|signed) in to (?:view|read)|already have an account\?",
    r"~made us think you (?:were|are) a bot|why do i have to complete a captcha",
    r"please complete the security check",
    rf"(?:please )?(?:subscribe|become a|log ?in|sign (?:in|up)|register|create a)~(?:{_TO_READ})",
    rf"(?:{_TO_READ})~(?:subscri|log ?in|sign in|register|enable|accept|consent)",
    r"you(?: have|.ve) (?:reached|read|used) ~(?:free (?:articles|stories)|article limit)",
)
# In lower case, "ihre" and "sie" speak of others.
_CONSENT = "(?:(?-i:Ihre)|deine) (?:einwilligung|zustimmung)"
_YOU = r"\b(?:(?-i:Sie)|du)\b"
_GERMAN = (
    r"(?:wir(?: und unsere ~)?|(?:diese|unsere) (?:web-?s[ei]+te|seite)) "
    r"(?:verwende|nutz|benutz|setz)~cookies",
    rf"(?=.*{_YOU})~{_CONSENT}~jederzeit|~(?:benötigen|brauchen)(?: wir)? {_CONSENT}",
    r"(?:ihre verbindung|ihr browser) wird (?:über|ge)prüft|zugriff verweigert\W?$",
    rf"~{_YOU}~mit werbung und tracking|(?:zustimmen|akzeptieren) (?:und|&) weiter",
    r"alle akzeptieren$|ich bin damit einverstanden, dass mir ~inhalte",
    r"(?:an dieser stelle|hier) (?:finde[ns]t? (?:sie|du)|steht) ~"
    r"(?:externe[nr]? inhalt|inhalte aus)",
    r"~(?:aktivieren sie|aktiviere|erlauben sie) (?:bitte )?javascript",
    r"javascript ist (?:in (?:ihrem|deinem) browser )?(?:deaktiviert|nicht aktiviert)\W?$",
    r"(?:ihr|dein) browser (?:unterstützt|ist veraltet)|~deaktivieren sie ~(?:ad|werbe)-?block",
    r"(?:bitte |wir )?(?:bestätige|überprüf|prüfen)~(?:sie|du) (?:kein roboter|ein mensch) ",
    rf"{_KICKER}(?-i:Diese[rn]) (?:artikel|inhalt|beitrag|text) (?:ist|steht|gibt es|\w+ sie) "
    r"(?:nur|exklusiv)~\babo",
    r"(?:sie haben|du hast|sie sind|bereits) ~abo(?:nnent\S{0,5}|nnement)?\?",
    r"(?:~melden sie sich|jetzt)~(?:um weiterzulesen|(?:und|mit \S+) weiterlesen)",
)
_FRENCH = (
    r"(?:avec votre accord, )?(?:nous(?: et nos ~)?|ce site(?: web)?|notre site) utilis(?:ons|e) "
    "~(?:cookies|traceurs)",
    r"en poursuivant votre navigation|(?:tout accepter|accepter (?:et continuer|les cookies))$",
    r"(?:pour ~vous devez |~veuillez |merci d.)(?:activer|accepter|autoriser)"
    r"~(?:javascript|cookies)",
    r"vous devez activer javascript|pour (?:accéder|continuer|lire)~acceptez les cookies",
    r"ce contenu est bloqué|activez javascript",
    r"javascript (?:est|semble)~désactivé(?:\W?$|~votre navigateur)",
    r"votre navigateur ne (?:prend|supporte|permet)|~désactive[rz] votre bloqueur",
    r"(?:veuillez |merci de |nous )?(?:vérifi|confirme|prouve)~vous "
    r"(?:n.êtes pas un robot|êtes (?:bien )?(?:un )?humain)",
    r"(?:(?:cet |la suite de (?:cet |l.))?article|ce contenu|la suite)(?: est)? réservée? "
    r"(?:aux|à nos) abonnés\W*$",
    rf"{_KICKER}(?-i:Cet article|Ce contenu) (?:n.)?est ~(?:qu|uniquement|seulement)~abonn",
    r"il vous reste ~à lire|(?:vous êtes )?déjà abonné\S{0,4} ?\?",
    r"(?:abonnez|connectez)-vous pour (?:lire|continuer|accéder)|pour lire la suite~-vous",
)
_JAPANESE = (
    r"(?:(?:当|この|本)(?:ウェブ)?サイト|当社)で?は~(?:クッキー|cookie)~[使利]用し"
    "(?:てい|ており)?ます(?!、?と)",
    r"~(?:クッキー|cookie)~同意したものとみな|接続の~確認しています",
    r"~javascript~(?:無効になっています|(?:有効|オン)に~(?:ください|必要があります))",
    r"~(?:ロボットでは?ない|人間である)こと~(?:ください|確認します|確認しています)",
    r"(?:この|こちらの)(?:記事|コンテンツ)は~(?:会員|購読者|有料)(?:限定|専用|向け|記事|のみ)",
    r"~続きを~(?:ログイン|会員登録|購読)~(?:ください|必要です)",
    r"~(?:ログイン|登録)(?:する|いただく)と~お読みいただけます|お使いのブラウザー?で?は",
)
# What a page asks, and the obstacle that it names. A story's sentence may have both, so they make
# a notice only in a field that has no story.
_ASKING = (
    r"please (?:enable|disable|allow|accept|check|turn|try|complete|confirm|update)|\bbitte\b"
    r"|to (?:continue|proceed)\b|our partners|(?:this|our) (?:web ?)?site"
    "|um fortzufahren|unsere partner|(?:diese|unsere)r? (?:web)?s[ei]+te|veuillez|merci de"
    "|pour continuer|nos partenaires|(?:ce|notre) site|ください|当サイト"
)
_OBSTACLE = (
    "cookie|javascript|captcha|ad[ -]?block|a robot|are human|kein roboter|pas un robot|consent"
    "|einwilligung|your browser|ihre[mn]? browser|votre navigateur|クッキー|ブラウザ|ログイン"
)


def _patterns(*wordings: str) -> tuple[str, ...]:
    return tuple(f"(?i:{wording.replace('~', '.{0,90}?')})" for wording in wordings)


NOTICES = _patterns(*_ENGLISH, *_GERMAN, *_FRENCH, *_JAPANESE)
PLEAS = _patterns(f"(?=.*(?:{_ASKING})).*(?:{_OBSTACLE})")
SUBJECTS = _patterns(
    _OBSTACLE,
    r"browser|robot|\bbots?\b|tracking|privacy|subscri|log ?in|sign in|secur|\bdata\b|\bads\b"
    "|advertis|reload|refresh|third.part|settings|enable|redirect|few seconds|a moment"
    "|access|might happen"
    r"|zustimm|datenschutz|daten\b|werbung|\babo(?:s?\b|nn)|anmeld|einstellung|widerruf|aktivier|sekunden"
    "|confidentialité|données|publicit|connect|traceur|paramètr|activer|choix|secondes|abonn"
    "|同意|会員|購読|プライバシー|設定",
    r"\btrial\b|per (?:month|week)|cancel|e-?paper|\bapp\b|discount|tarif|kündig|(?:im|pro) monat"
    "|par mois|résili|sans engagement|月額|解約|プラン|無料",
)
KEYWORDS = keywords(
    "ookie|JavaScript|Javascript|javascript|nable JS|our browser|hr Browser|hrem Browser"
    "|hren Browser|ein Browser|our privacy|ou agree|ou consent|our consent|ou accept|ccept all"
    "|ccept All|ad block|d-block|dblock|dBlock|Ad Block|d-Block|Werbeblock|re human|re a human"
    "|a robot|a bot.|aptcha|APTCHA|our connection|site connection|detected unusual"
    "|ou have been blocked|permission to access|a security service|Ray ID|subscriber?|a member?"
    "|for subscribers|to subscribers|our subscribers|paid subscribers|paying subscribers"
    "|premium subscribers|members only|for members|to members|ontinue reading|keep reading"
    "|read this|read the full|read the rest|unlock this|unlock the full|access this"
    "|access the full|view this|view the full|free articles|free stories|article limit"
    "|Einwilligung|hre Zustimmung|eine Zustimmung|und Tracking|timmen und weiter|& weiter"
    "|tieren und weiter|lle akzeptieren|xterner Inhalt|xternen Inhalt|Inhalte aus|dass mir "
    "|kein Roboter|ein Mensch sind|Mensch bist|Abonnent| Abo.|Abo?|Abonnement"
    "| Abo |bonnement|ubscription| weiterlesen|weiterzulesen"
    "|logged in to|signed in to|an account?|security check|Verbindung wird|Zugriff verweigert"
    "|traceurs|otre navigat|out accepter|ccepter et continuer|contenu est bloqué|bloqueur"
    "|pas un robot|êtes un humain|êtes humain|bien un humain|otre consentement|x abonnés"
    "|nos abonnés|éjà abonné|vous reste|ez-vous pour|lire la suite"
    "|クッキー|ロボットで|人間であること|会員限定|会員専用|会員向け|会員のみ|会員記事"
    "|会員登録|購読者|有料記事|ログイン|お読みいただけ|お使いのブラウザ|接続の"
)
