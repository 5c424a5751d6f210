"""Furniture in plain text. In each example, what must go is in ⟦ ⟧."""

import re
import time

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.base.columns.echoes import may_echo
from newsmill.transforms.base.columns.keywords import having
from newsmill.transforms.text.articles import clean_article, clean_articles
from newsmill.transforms.text.edits import Edits

QUOTE = "I have not seen the same sea twice in all of these years"
GOES = {
    "credit": [
        "⟦(Photo: A. Lee/Example Images)⟧",
        "The pier in May.⟦ Ann Lee/AFP via Getty Images⟧",
        "⟦FILE PHOTO: ⟧The pier on May 3.⟦ REUTERS/Ann Lee⟧",
        "⟦Ann Lee/AP ⟧Visitors wait in the rain for the first ferry of the year.",
        "Der Hafen am Morgen.⟦ Foto: dpa⟧",
        "Der Hafen⟦ (Symbolbild: Jo Beispiel)⟧ bleibt offen.",
        "Le port à l'aube.⟦ © AFP⟧",
        "⟦Crédit photo : Anne Exemple⟧",
        "港の朝市⟦（写真：山田太郎）⟧",
        "⟦写真提供：港町観光協会⟧",
    ],
    "byline": [
        "⟦Staff writer J. R. Lee in St. Paul contributed to this report.⟧",
        "Trade rose.⟦ (Reporting by Ann Lee; Editing by Bo Ek)⟧",
        "⟦Follow Ann Lee on Twitter: @annlee⟧",
        "⟦— With assistance by Ann Lee and Bo Ek⟧",
        "⟦Propos recueillis par Anne Petit⟧",
        "⟦Ann Lee can be reached at ann@example.org.⟧",
        "⟦Write to Ann Lee at ann@example.org⟧",
        "⟦Ann Lee is a reporter in Oslo. Follow her on Bluesky.⟧",
        "⟦By Ann Lee and Bo Ek⟧",
        "Der Rat tagte.⟦ dpa/abc⟧",
        "⟦Suivez-nous sur Instagram.⟧",
        "⟦（取材・文／山田太郎）⟧",
    ],
    "cross_reference": [
        "⟦RELATED: Tower to be painted⟧",
        "⟦For more on tides, visit the harbour office.⟧",
        "⟦READ MORE: Who pays? The town does⟧",
        "⟦(Also on Notes: Tower to be painted)⟧",
        "⟦Lesen Sie auch: Der Turm wird gestrichen⟧",
        "Le port rouvre.⟦ Lire aussi : Le phare sera repeint⟧",
        "⟦>> À lire aussi : Le phare sera repeint⟧",
        "⟦【関連記事】灯台の塗り替えが始まる⟧",
    ],
    "link_list": [
        "⟦Mehr zum Thema\nDer Turm wird gestrichen⟧",
        "⟦■関連記事\n・灯台の塗り替え\n・朝市が復活⟧",
    ],
    "appeal": [
        "⟦Sign up for our daily newsletter.⟧",
        "It opens in May.⟦ Click here for the timetable.⟧",
        "⟦Facebook Twitter Email⟧",
        "⟦Jetzt unseren Newsletter abonnieren!⟧",
        "⟦Inscrivez-vous à notre newsletter.⟧",
        "⟦メルマガの登録はこちら⟧",
    ],
    "label": [
        "⟦Advertisement⟧",
        "⟦- Anzeige -⟧",
        "Trade rose.⟦ ADVERTISEMENT⟧",
        "⟦Slideshow (8 Images)⟧",
        "⟦La suite après cette publicité⟧",
        "⟦スポンサーリンク⟧",
        "⟦about 15 hours ago⟧",
        "⟦vor 3 Stunden⟧",
        "⟦Mis à jour le 3/5/2031 à 10:15⟧",
        "⟦Copyright 2031 Town Notes Inc. All rights reserved.⟧",
        "⟦記事の無断転載を禁じます。⟧",
    ],
    "notice": [
        "⟦We use cookies to improve this site. You can change your settings at any time.⟧",
        "⟦Hier finden Sie einen externen Inhalt. Sie können Ihre Zustimmung widerrufen.⟧",
        "⟦Pour afficher ce contenu, vous devez accepter les cookies.⟧",
        "Regulators fined it over cookies.⟦ Subscribe to continue reading.⟧",
    ],
    "repeat": [
        f"⟦“{QUOTE}”\n⟧“{QUOTE},” he said.",
        f"{QUOTE}.\nHe left.⟦\n{QUOTE}.⟧",
        "Book a room by the lake now.⟦" + " Book a room by the lake now." * 7 + "⟧",
        "湖畔の宿を今すぐ予約しよう。⟦" + "湖畔の宿を今すぐ予約しよう。" * 12 + "⟧",
    ],
}
STAYS = [
    "Hier geht es zum Glück nicht um Geld, sagte sie.",
    "この記事をシェアした人は多い。",
    "Courtesy of Ann Lee, the town led.",
    "Tell us who paid, she demanded in comments to reporters.",
    "Test it with errors.As or context.Context and strings.Split as usual.",
    "So total = price.For each of them.",
    "The picture: a town without ships. Credit: it is hard to get.",
    "Grafik: Nova GTX 90\nimage: nginx\nFile: Main.java\nRecommended: 16 GB of memory",
    "BILD: Herr Lee, was nun?",
    "WASHINGTON (AP) — It told Reuters/Ipsos so (Reuters).",
    "電源は左側面にある（写真＝左）。",
    "写真：これは港の朝市を撮ったものだ。",
    "Rain contributed to this report being late, the office said.",
    "Reporting by the Notes showed that it leaked.",
    "By Monday, Ann Lee had left.",
    "Follow the river on foot. Write to your mayor.",
    "Ann Lee is a writer who fled in May. She was arrested on Friday.",
    "More: the pier will be painted too.",
    "Related to this is the cost. Children should read more",
    'The mail said: "You won. Click here to claim it." He did not.',
    "Sign up by May to sail. Abonnez-vous à des revues.",
    "Advertisement revenue fell. It was built 3 days ago.",
    "The Copyright Act of 1976 applies. Updated rules apply from 2031.",
    "Banners say “We use cookies”, and few read them.",
    "Sites use cookies to track you. A captcha asks you to verify that you are human.",
    "JavaScript is disabled by default in the new mail client.",
    "Here is how to block cookies in your browser.",
    "Der Verlag sagt, Nutzer könnten ihre Einwilligung jederzeit widerrufen.",
    "We use cookies in this recipe.",
    "Please stop blaming JavaScript for slow sites.",
    "No. No. No. No. No. No.",
    "total = add(total, price_of_one_ticket, number_of_tickets)\n" * 2 + "Done.",
]
WALLS = [
    "You need to enable JavaScript to run this app.",
    "Verifying you are human. This may take a few seconds.\nRay ID: 0a1b2c",
    "Access denied\nYou don't have permission to access this page.\nReference 18.2f",
    "We value your privacy\nWe and our partners store data on your device.\nAccept all\nReject",
    "This article is for subscribers only. Already a subscriber? Log in.",
    "Sorry, this site cannot be shown without cookies. Please check your settings.",
    "Bitte aktivieren Sie JavaScript, um die Seite zu nutzen.",
    "Mit Werbung lesen\nNutzen Sie uns mit Werbung und Tracking. Details stehen in der "
    "Datenschutzerklärung.\nAkzeptieren und weiter",
    "Ihre Verbindung wird überprüft. Aktivieren Sie JavaScript, um fortzufahren.",
    "Bitte bestätigen Sie, dass Sie kein Roboter sind.",
    "Hafen Diesen Text lesen Sie nur mit Abo. Die erste Woche im Monat ist frei.",
    "This story is only available with a subscription. Plans start at $2 per month.",
    "Nous et nos partenaires utilisons des cookies. Vous pouvez modifier vos choix.\nTout accepter",
    "Cet article est réservé aux abonnés. Déjà abonné ? Connectez-vous.",
    "Veuillez activer JavaScript pour continuer.",
    "JavaScriptが無効になっています。ブラウザの設定で有効にしてください。",
    "この記事は有料会員限定です。ログインすると続きをお読みいただけます。",
    "当サイトではCookieを使用しています。\n同意する",
]


def cleaned(title, description, content):
    columns = (pa.array([each], pa.large_string()) for each in (title, description, content))
    result = clean_articles(*columns, edits=(edits := Edits()))
    return result.text[0].as_py(), list(edits.counts)


def amid_a_story(line):
    return f"It began on Monday.\nIt went on.\n{line}\nIt ended on Friday."


@pytest.mark.parametrize(("rule", "marked"), [(k, each) for k in GOES for each in GOES[k]])
def test_furniture_goes(rule, marked):
    text = amid_a_story(marked)
    expected = re.sub("⟦.*?⟧", "", text, flags=re.DOTALL).replace("\n\n", "\n")
    assert cleaned("Pier", "", re.sub("[⟦⟧]", "", text)) == (f"Pier\n{expected}", [rule])


@pytest.mark.parametrize("line", STAYS)
def test_the_story_stays(line):
    assert cleaned("Pier", "", amid_a_story(line)) == (f"Pier\n{amid_a_story(line)}", [])
    assert cleaned("Pier", "", line) == (f"Pier\n{line}", [])


def test_a_title_is_no_furniture():
    assert clean_article("Advertisement", "", "It ran.\nAdvertisement") == "Advertisement\nIt ran."
    assert clean_article("Read more: a plea", "", "It ran.") == "Read more: a plea\nIt ran."


@pytest.mark.parametrize("wall", WALLS)
def test_a_wall_leaves_title_and_description(wall):
    assert cleaned("Pier", "It opens in May.", wall) == ("Pier\nIt opens in May.", ["wall"])


@pytest.mark.parametrize(
    "footer",
    [
        "投稿机は広いは日記の最初に登場しました。",
        "投稿 机は広い は はなの日記 に最初に表示されました。",
        "投稿机は広いははなの日記で最初に公開されました。",
    ],
)
def test_japanese_footers(footer):
    assert clean_article("机は広い", "", f"作業が進む。\n{footer}") == "机は広い\n作業が進む。"


def test_a_japanese_sentence_like_a_footer_stays():
    body = "昔の話だ。新しい机は欧州で最初に登場しました。"
    assert clean_article("新しい机", "", body) == f"新しい机\n{body}"


@pytest.mark.parametrize(
    ("excerpt", "rest"),
    [
        ("The map shows all paths in the valley. It…", ""),
        ("The map shows all paths in the valley. Prices It costs four [...]", ""),
        ("The map shows all paths in the valley. It […]\nMaps", "\nMaps"),
    ],
)
def test_an_excerpt_that_skips_lines_is_left_out(excerpt, rest):
    content = "The map shows all paths in the valley.\nPrices\nA detail\nIt costs four euros today."
    assert clean_article("Walks", excerpt, content) == f"Walks\n{content}{rest}"


@pytest.mark.parametrize(
    "unit", ["Click here. ", "Photo: A ", "(a/AP) ", "We use cookies ", "Related\n", "A.Le ", "© "]
)
def test_hostile_text_is_quick(unit):
    clean_article("T", "", unit * 9)
    start = time.process_time()
    clean_article("T", "", unit * (100_000 // len(unit)))
    assert time.process_time() - start < 2


WORDS = st.lists(st.text("ab\né", min_size=1, max_size=4), max_size=4).map(tuple)


@given(st.lists(st.text("ab\né", max_size=24)), WORDS, WORDS)
def test_keywords_are_found_as_python_finds_them(texts, first, second):
    groups = [tuple(word for word in each if word != "\n") for each in (first, second)]
    found = having(pa.array(texts, pa.large_string()), *groups).tolist()
    assert found == [[any(w in f"\n{text}\n" for w in each) for text in texts] for each in groups]


@given(st.text(min_size=50, max_size=70).filter(lambda line: "\n" not in line), st.text())
def test_no_echo_is_missed(line, other):
    texts = pa.array([other, f"T\n{line}\n{other}{line}{other}"], pa.large_string())
    assert may_echo(texts, 50)[1]
