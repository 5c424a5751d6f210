"""The signals and default filters, on model-written texts in all four languages."""

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.transforms.base.columns.texts import TEXT
from newsmill.transforms.corpus.keys.columns import text_keys
from newsmill.transforms.corpus.tables import STRIPPED
from newsmill.transforms.settings import Settings
from newsmill.transforms.stages.filtering.apply import filtered
from newsmill.transforms.stages.filtering.filters import FILTERS
from newsmill.transforms.stages.filtering.measuring import loss_totals, remeasured
from newsmill.transforms.stages.filtering.signals import SIGNALS
from support import prose

STORIES = {
    "en": "Ferry returns\nThe island ferry sails again from Monday, after weeks of repairs.",
    "de": "Fähre fährt wieder\nAb Montag verkehrt die Fähre nach längerer Pause für die Gäste.",
    "fr": "Le bac reprend\nDès lundi, le bac dessert à nouveau l'île, après un été de réparations.",
    "ja": "フェリーが再開\n島へのフェリーは三週間の修理を終え、月曜日から運航を再開する。",
}
OURS = [signal for signal in SIGNALS if signal.measure]


def judged(texts, lang="en", lost=(), rule="read_more"):
    """`lost` are passages of the first text."""
    column = pa.array(texts, TEXT)
    rows = {
        "doc_id": [str(at) for at in range(len(texts))],
        "lang": [lang] * len(texts),
        "title": [text.partition("\n")[0] for text in texts],
        "text": column,
        "n_chars": list(map(len, texts)),
        "boilerplate_chars": [0] * len(texts),
    }
    passages = [{"doc_id": "0", "rule": rule, "passage": passage} for passage in lost]
    losses = loss_totals([pa.Table.from_pylist(passages, STRIPPED.schema)])
    articles = remeasured(pa.table(rows | text_keys(column)), losses, OURS)
    return filtered(articles, FILTERS, Settings()).to_pylist()


@pytest.mark.parametrize("lang", STORIES)
def test_a_story_and_its_headline_stay(lang):
    story, headline = judged([STORIES[lang], STORIES[lang].split("\n")[0]], lang)
    assert (story["reason"], story["has_body"], story["is_cut"]) == (None, True, False)
    assert (story["garbled_share"], story["repeated_share"], story["prose_share"]) == (0, 0, 1)
    assert story["letter_share"] > 0.85 and story["lang_score"] > 0.9
    assert (headline["reason"], headline["has_body"], headline["is_cut"]) == (None, False, False)
    assert judged([STORIES[lang]], "de" if lang == "en" else "en")[0]["lang_score"] < 0.1


@pytest.mark.parametrize("lang", STORIES)
def test_a_cut_shows_by_its_mark_or_by_the_link_that_stood_there(lang):
    opening = STORIES[lang][:-8]
    assert all(row["is_cut"] for row in judged([opening + end for end in ("…", " [...]", ",")]))
    link = {
        "en": "Continue reading",
        "de": "Weiterlesen",
        "fr": "Lire la suite",
        "ja": "続きを読む",
    }
    (row,) = judged([STORIES[lang]], lang, [link[lang]])
    assert row["is_cut"]
    assert row["furniture_share"] == round(len(link[lang]) / len(link[lang] + STORIES[lang]), 4)


@pytest.mark.parametrize(
    "text",
    [
        "Vote\nThe U.S. Senate will vote on the new farm bill next week",
        f"Essay\n{prose(1, 3000)} And so it goes...",
        "会見\n市長は語った。「来年こそ橋を架けたい」",
    ],
)
def test_a_whole_text_with_an_odd_ending_is_not_cut(text):
    assert not judged([text])[0]["is_cut"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("wall", "Just a moment...\nEnable JavaScript and cookies to continue"),
        ("wall", "404 - Seite nicht gefunden\nDie angeforderte Seite existiert nicht."),
        ("wall", "Page introuvable | Le Phare\nCette page a été déplacée."),
        ("wall", "お探しのページが見つかりません\nトップページへ戻る"),
        ("garbled", STORIES["ja"].encode().decode("cp1252", "replace")),
        ("garbled", STORIES["ja"].encode().decode("cp932", "replace")),
        ("garbled", STORIES["ja"].encode("cp932").decode(errors="replace")),
        ("garbled", STORIES["ja"].encode("ascii", "replace").decode() + " a"),
        *(("repetitive", story.replace("\n", " ") * 6) for story in STORIES.values()),
        ("no_words", "12:30 | 14:45 | 18:00\n+++ 3–1"),
        ("no_words", "https://news.example/a-story"),
        (None, "Access denied\nThe new ramp at the town hall is too steep for wheelchairs."),
        (None, "Forbidden\nA new novel about love in wartime Vienna."),
        (None, "Access denied\nReporters were barred from the trial on Monday."),
        (None, "Opinion | Access denied\nThe state turned down 40% of all requests for its data."),
        (None, "Heathrow - Security check"),
        ("wall", "Access Denied\nYou cannot view this page on this server.\nReference #18.2f"),
        ("garbled", STORIES["ja"].encode("euc_jp").decode("cp932", "ignore")),
        (None, "Why the 404 page not found error is older than you think"),
        (None, STORIES["fr"].replace("î", "\ufffd")),
        (None, "Really???? Nobody believed the mayor when he said that the bridge was safe."),
        (None, "日経平均 3万8915円 +1.2%"),
    ],
)
def test_the_default_filters(name, text):
    assert judged([text])[0]["detail"] == name


@pytest.mark.parametrize(
    ("name", "left"),
    [
        ("wall", "Just a moment...\nThis process is automatic."),
        ("wall", "Cookies zustimmen\nAlle akzeptieren. Einstellungen"),
        ("wall", "Vos données, votre choix"),
        ("wall", "会員限定"),
        (None, "Ferry returns"),
        (None, "Court bans the cookie banners of three newspapers"),
        (None, f"Access denied\n{prose(1)}"),
    ],
)
def test_what_is_left_when_cleaning_has_taken_a_notice(name, left):
    assert judged([left], lost=["We use cookies."], rule="notice")[0]["detail"] == name


PIECES = [*STORIES.values(), "\n", "…", "\ufffd", "Ã©", "7", " ", "http://a.b", "𠮷"]
texts = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


@pytest.mark.slow
@settings(max_examples=30)
@given(st.lists(texts, min_size=8, max_size=8))
def test_a_signal_lies_in_its_range_and_ignores_the_neighbours(batch):
    def signals(rows):
        return [[row[signal.name] for signal in OURS] for row in rows]

    rows = signals(judged(batch))
    assert rows == signals(judged(batch[::-1]))[::-1]
    assert all(value is None or 0 <= value <= 1 for row in rows for value in row)
