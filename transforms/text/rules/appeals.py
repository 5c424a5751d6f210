"""Calls on the reader: to click, subscribe, share or comment."""

from newsmill.transforms.text.rules.rule import Rule
from newsmill.transforms.text.rules.wording import GAP, keywords, without_sentences

_PLEASE = r"(?:Please |Be sure to |Don['’]t forget to |You can (?:also )?)"
_MAILING = r"(?i:newsletters?|briefing|inbox|podcast|channel|tip sheet|alerts|daily e-?mail)"
_BUTTONS = (
    "Facebook|Twitter|Pinterest|LinkedIn|WhatsApp|Reddit|Tumblr|Flipboard|Telegram|Messenger"
    "|Email|E-Mail|Print|Share|Tweet|Copy link|Teilen|Drucken|Partager|Imprimer|シェア|ツイート"
)
_BUTTON = f"(?:{_BUTTONS})"

_APPEAL = (
    rf"(?:{_PLEASE}[ct]|[CT])(?:lick|ap) here\b(?! and there)|CLICK HERE\b",
    rf"(?:For|To) {GAP},? (?:please )?click here[.)]{{0,2}}$",
    rf"(?:{_PLEASE}s|S)(?:ign [Uu]p|ubscribe) (?:(?:for free |right )?(?:here|now|today)\b"
    rf"|(?:for|to) (?:our\b|{GAP}(?:{_MAILING}|\bhere\b)))",
    rf"(?:Get|Receive|Join|Stay|Keep up|Want|Never miss)\b{GAP}"
    rf"(?:\bour\b{GAP}[Nn]ewsletter"
    r"|your inbox(?=[.!,]|$| every| each| daily| week))",
    r"Download (?:our (?:free )?app\b|the (?:[A-Z]\w{0,20} ){1,3}app (?:for more|here|now))",
    r"By (?:signing up|subscribing),? you (?:agree|accept|consent)",
    r"(?:Read or )?Share (?:this|the) (?:article|story|post|page)(?:[:!.]| (?:on|with|via)\b|$)",
    rf"^{_BUTTON}(?:[ |/·]{{1,3}}{_BUTTON}){{2,12}}$",
    rf"(?:What do you think\? )?(?:Let us know|Tell us|Share your)\b{GAP}"
    r"\b(?:the comments?\b|comments? below)",
    r"Klicken? (?:Sie )?hier\b|Hier (?:klicken|geht(?:['’]s| es) zu[mr]? [^,\n]{2,90}$)",
    rf"(?:Abonnieren? (?:Sie|jetzt|unser)|Melden Sie sich){GAP}(?:Newsletter|Podcast|Kanal)",
    rf"(?:Jetzt|Hier) {GAP}Newsletter{GAP} (?:abonnieren|anmelden|bestellen)",
    r"(?:Diesen )?(?:Artikel|Beitrag) teilen\W?$|Teilen Sie diesen (?:Artikel|Beitrag)",
    r"Cliquez (?:ici|sur (?:la vidéo|ce lien))|Abonnez-vous(?!,| à des| aux)|Partage[rz] "
    r"(?:cet |l['’])article(?: sur\b| ?[:!]|\.?$)",
    rf"(?:Inscrivez-vous|Recevez|S['’]inscrire) {GAP}\b(?:la|notre|nos) "
    rf"(?:newsletter|lettre d['’]information)",
    r"[^。\n]{0,30}(?:こちらをクリック(?!して[^く下])|(?:メルマガ|メールマガジン|ニュースレター"
    r"|チャンネル)[^。\n]{0,8}"
    r"(?:登録|購読)(?:はこちら|をお願い|してください))[^。\n]{0,12}(?:。|$)"
    "|この記事をシェア(?:する|しよう|してください)?[。！：]?$",
)


def without_appeals(line: str) -> str:
    """Remove sentences that ask the reader to click, subscribe, share or comment.

    >>> without_appeals("The pier is open. Sign up for our newsletter. Sign up by May to sail.")
    'The pier is open. Sign up by May to sail.'
    """
    return without_sentences(line, _APPEAL)


_KEYWORDS = (
    *keywords(
        "lick here|ap here|CLICK HERE|ign up |ign Up |ubscribe |ewsletter|your inbox|By signing up"
        "|By subscribing|Share th|Let us know|Tell us|Share your|Klicke|Hier klicken|Hier geht"
        "|Abonnier|Melden Sie| teilen\n| teilen:|Teilen Sie|Cliquez|Abonnez|Partager |Partagez "
        "|Download |lettre d'information|lettre d’information|をクリック|をシェア"
    ),
    *keywords("登録|購読", "はこちら|をお願い|してください"),
    *keywords("\n", _BUTTONS),
)
RULE = Rule("appeal", without_appeals, on="line", keywords=_KEYWORDS)
