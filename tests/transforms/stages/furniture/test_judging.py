"""What one site's stories lose and keep. All texts are model-written or random."""

import random

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.base.columns.texts import TEXT, columns_of
from newsmill.transforms.corpus.keys.columns import title_keys
from newsmill.transforms.corpus.keys.origins import name_key
from newsmill.transforms.settings.corpus import BoilerplateSettings
from newsmill.transforms.stages.furniture.known import Known
from newsmill.transforms.stages.furniture.learn import judge_sample
from newsmill.transforms.stages.furniture.linked_titles import title_table
from newsmill.transforms.stages.furniture.listing import (
    ENTRIES,
    key_table,
    new_entries,
    special_table,
)
from newsmill.transforms.stages.furniture.strip import strip_furniture

SITE, STORIES = "harbourpost.example", 40
MENU = (
    "Home Harbour life Town hall Weather and tides Ferry times Sport in the bay Arts and stage "
    "Letters Family notices Jobs by the sea Boats for sale Puzzles Archive"
)


def words(chance, count):
    return " ".join("".join(chance.choices("bcdfgklmnprstvaeiou", k=7)) for _ in range(count))


def japanese(chance, count):
    kanji = "山川海空雨雪風道町村駅港船橋森花鳥魚米茶"
    return "".join(
        "".join(chance.sample(kanji, 2)) + chance.choice("のがをにで") for _ in range(count)
    )


class Slots(dict):
    """Fills {a} to {d} with sentences of one story, {x} and {y} with Japanese ones, and so on."""

    def __init__(self, number):
        self.number = number

    def __missing__(self, name):
        chance = random.Random(f"{self.number} {name}")
        if name.startswith("other"):
            return Slots((self.number + int(name[-1])) % STORIES)["title"]
        return {
            "title": words(chance, 5).capitalize(),
            "old": words(chance, 6).capitalize(),
            "name": words(chance, 2).title(),
            "n": chance.randrange(2, 900),
            "month": chance.choice(["May", "June", "October"]),
            "url": f"https://{words(chance, 1)}.example/{self.number}",
            "x": japanese(chance, 14) + "ある。",
            "y": japanese(chance, 14) + "ない。",
        }.get(name, words(chance, 28).capitalize() + ".")


def stripped(titles, texts, **options):
    chosen = BoilerplateSettings(**options)
    drafts = pa.table({"title": pa.array(titles, pa.string()), "text": pa.array(texts, TEXT)})
    found = [
        (SITE, line, count, len(texts), SITE, place)
        for line, place, count in judge_sample(drafts, SITE, chosen)
    ]
    entries = new_entries(ENTRIES.empty_table(), table_of(found, ENTRIES), chosen)
    key = pa.array([name_key(SITE)] * len(texts), pa.uint64())
    columns = {"feed_key": key, "site_key": key, "title_key": title_keys(pa.array(titles, TEXT))}
    drafts = pa.table(columns_of(drafts) | columns | {"doc_id": list(map(str, range(len(texts))))})
    titles = title_table([drafts], key.to_numpy())
    known = Known(key_table(entries, chosen), special_table(entries), titles)
    return strip_furniture(drafts, known, chosen)


def filled(template, holders=STORIES, others="{a} {b}\n{x}{y}"):
    """The texts of a site, of which the first `holders` follow the template."""
    bodies = [template] * holders + [others] * (STORIES - holders)
    return [("{title}\n" + body).format_map(Slots(n)).strip() for n, body in enumerate(bodies)]


def cleaned(texts, **options):
    titles = [text.partition("\n")[0] for text in texts]
    return stripped(titles, texts, **options).texts.to_pylist()


@pytest.mark.parametrize(
    ("before", "after", "holders"),
    [
        ("{a} {b} © 2026 Harbour Media. A Bay Group company.", "{a} {b}", 12),
        ("{a} Our harbour letter comes every Friday morning. {b}", "{a} {b}", 40),
        (f"{MENU} {{a}} {{b}} {MENU}", "{a} {b}", 12),
        (f"{{a}} {MENU} {{b}}", "{a} {b}", 40),
        ("Owned by its readers and printed on the island{a}", "{a}", 40),
        ("{a} Article réservé aux abonnés {b}", "{a} {b}", 20),
        (
            "{a} The text above is a part of the transcript of an evening broadcast.",
            "{a}",
            12,
        ),
        ("港新聞は読者の支えで毎朝届きます{x}", "{x}", 40),
        ("{a} {b} {name} helped with research from {name}.", "{a} {b}", 40),
        ("{a}\n\nStory Continued Below\n\n{b}", "{a}\n\n{b}", 12),
        ("{a}\nReklama\n{b}\nReklama\n{c}", "{a}\n{b}\n{c}", 30),
        ("Article URL: {url}\nPoints: {n}\n# Comments: {n}", "", 40),
        ("about {n} hours ago\n{a}", "{a}", 12),
        ("Posted by {name} on {n} {month} 2026\n{a} {b}", "{a} {b}", 20),
        ("{a} {b} {name} contributed to this report.", "{a} {b}", 12),
        ("Share all sharing options for: {title}\n{a}", "{a}", 12),
        ("{a}\n{b}\n{other1}\n{other2}\n{old}", "{a}\n{b}", 20),
        ("{a}\n- {other3}\n{b}\n{other1}", "{a}\n{b}", 4),
        ("{a}\nMehr zum Thema\n{old}\nKommentare", "{a}", 12),
        ("{x}{y}港新聞の記事は毎朝六時に届きます。", "{x}{y}", 12),
        ("{x}この記事は有料会員限定です。残り{n}文字あります。{y}", "{x}{y}", 12),
        ("{x}\nスポンサーリンク\n{y}", "{x}\n{y}", 12),
        (
            "ホーム 港の暮らし 町の話題 天気と潮 船の時刻 催しの案内 求人の情報 読者の声 {x}",
            "{x}",
            40,
        ),
        ("{a} Diesen Artikel lesen Sie nur mit Abo. Das Abo kostet {n} Euro.", "{a}", 12),
    ],
)
def test_furniture_goes(before, after, holders):
    assert cleaned(filled(before, holders)) == filled(after, holders)


@pytest.mark.parametrize(
    ("template", "holders"),
    [
        ("{a} “We will not close the old bridge before spring,” the mayor said. {b}", 30),
        ("{a}\n{b} “The old bridge stays. We will not close it before spring.”", 30),
        ("{x}市長は「古い橋は春まで閉じない。約束は必ず守る」と述べた。{y}", 30),
        ("{a}\nThe bridge was closed after a barge struck it during the storm.\n{b}", 14),
        ("{a} {name} did not immediately respond to a request for comment. {b}", 14),
        ("{a}\nThe big picture\n{b}\nWhat comes next\n{c}", 40),
        ("はじめに\n{x}\n環境\n{y}\nまとめ\n{x}", 40),
        ("{a}\n{b}\nZutaten\n{n} Eier\n{name}", 40),
        ("{a}\ndef main():\n    return 0\n}}\n{b}", 40),
        ("{a} {b:.60}\nTwitter\n, {c}", 40),
        ("The tide peaks at {n} cm today, and the wind reaches {n} km/h.", 40),
        ("{x}{y}価格は{n}円（税込み）。", 14),
        ("{a}\n{b}\nThe cake needs\n{n} g flour\n{n} g brown sugar\nSalt", 14),
        ("The index closed {n} points up at {n} on the day. {a} {b}", 30),
        ("{a}\n{b}\nnpm install\nnpm run build", 14),
        ("{a}\n{b} The company did not respond to a request for comment.", 20),
        ("{a}\nHost\n{b}\nMayor\n{c}\nHost\n{d}\nMayor\n{x}", 40),
        ("With Ann Lee, Bo Ek, Cy Fox, Di Orr and {name} at the table. {a}", 40),
        ("{a}\n{url}\n{b}\n{url}", 40),
        ("{a}\nThe winners of this year, by {name}:\n{old}", 40),
        ("{a} {b} © 2026 Harbour Media. A Bay Group company.", 9),
    ],
)
def test_the_story_stays(template, holders):
    texts = filled(template, holders)
    assert cleaned(texts) == texts


def test_background_stays_where_a_notice_would_go():
    last = "The Skarvik bridge closed after a barge struck it during the winter storm."
    unrelated = filled(f"{{a}} {{b}}\n{last}", 14)
    assert cleaned(unrelated) == filled("{a} {b}", 14)
    last += "\nIts owner, the Bay Ports Group, denies all blame."
    followed_up = filled(f"{{a}} {{name}} Skarvik {{name}} barge {{b}}\n{last}", 14)
    assert cleaned(followed_up) == followed_up


def test_one_long_story_under_many_titles_stays():
    texts = filled("{a} {b} {c} {d}".format_map(Slots(99)))
    assert cleaned(texts) == texts


def test_a_list_that_the_story_announces_stays_on_a_site_with_lists():
    texts = filled("{a}\n{other1}\n{other2}", 30, "{a}\nThey are, says {name}:\n{old}\n{d:.40}")
    assert cleaned(texts)[30:] == texts[30:]


@pytest.mark.parametrize(
    ("ending", "holders", "goes"),
    [
        (" | Letters and more", 12, True),
        (" – The Harbour Post", 12, True),
        ("｜港新聞", 12, True),
        (" - News - HP", 30, True),
        ("（港新聞）", 30, True),
        (" - report", 12, False),
    ],
)
def test_a_sites_name_leaves_its_titles(ending, holders, goes):
    bare = [Slots(n)["title"] for n in range(STORIES)]
    titles = [title + ending * (n < holders) for n, title in enumerate(bare)]
    result = stripped(titles, [f"{title}\n{Slots(title)['a']}" for title in titles])
    assert result.titles.to_pylist() == (bare if goes else titles)
    assert [text.split("\n")[0] for text in result.texts.to_pylist()] == (bare if goes else titles)


def test_an_exempt_passage_stays_and_its_neighbours_go():
    texts = filled("{a} The views are those of the writer alone. All rights reserved.")
    kept = filled("{a} The views are those of the writer alone.")
    assert cleaned(texts, keep=["VIEWS  are those"]) == kept


def test_an_older_corpus_loses_only_whole_lines():
    stamp = "All rights reserved by the Harbour Post."
    texts = filled(f"{{a}} {stamp}\nAdvertisement\n{stamp}\n{{b}}\nPoints: {{n}}\n  code\nShare")
    left = filled(f"{{a}} {stamp}\nAdvertisement\n{{b}}\nPoints: {{n}}\n  code")
    assert cleaned(texts, passages=False) == left


PIECES = [
    "{a}",
    "{b}",
    "{x}",
    MENU,
    "Advertisement",
    "© 2026 Bay.",
    "無断転載を禁じます。",
    "⟨",
    "|",
]


@settings(max_examples=40, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", "\n", "\n\n"])), max_size=8)
)
def test_each_sentence_stays_and_each_lost_letter_is_recorded(pieces):
    texts = filled("".join(piece + joint for piece, joint in pieces), 20)
    result = stripped([text.partition("\n")[0] for text in texts], texts)
    for number, text in enumerate(result.texts.to_pylist()[:3]):
        for sentence in map(Slots(number).__getitem__, "abx"):
            assert text.count(sentence) == texts[number].count(sentence)
        lost = [row["passage"] for row in result.losses.to_pylist() if row["doc_id"] == str(number)]
        assert sorted(filter(str.isalnum, text + "".join(lost))) == sorted(
            filter(str.isalnum, texts[number])
        )


@given(st.text(max_size=60), st.text("aB1 .\n。あ⟨⟩:/|", max_size=40))
def test_any_repeated_text_is_survived(title, body):
    texts = [f"{Slots(n)['a']}\n{body}{title}" for n in range(10)]
    for number, text in enumerate(stripped([""] * 10, texts).texts.to_pylist()):
        assert text.startswith(Slots(number)["a"])
