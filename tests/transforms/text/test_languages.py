import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.text.articles import clean_article
from newsmill.transforms.text.language_detection import checked_label, detect
from newsmill.transforms.text.languages import language
from support import demo_rows


@pytest.mark.parametrize(
    ("code", "labels"),
    [
        ("ja", ["ja-JP", "JA", "jpn", "Japanese", "日本語", "jp", "ja_JP.UTF-8", "jpn_Jpan"]),
        ("de", ["ger", "deu", "Deutsch", "German (Austria)", "allemand"]),
        ("fr", ["fre", "Français", "フランス語", "fr-ca"]),
        ("pt", ["por", "Portuguese"]),
        ("yue", ["yue-HK"]),
        ("und", ["", "unknown", "N/A", "null", "None", "nan", "mul", "7", "Unknown language"]),
    ],
)
def test_labels(code, labels):
    assert {language(label) for label in labels} == {code}


@given(st.text())
def test_any_label_or_text_gives_a_safe_folder_name(text):
    for code in (language(text), detect(text)):
        assert code.isascii() and code.isalpha() and code.islower()


def test_the_demo_articles_are_recognized():
    fields = ("title", "description", "content")
    texts = [
        (clean_article(*(row[name] or "" for name in fields)), row["lang"]) for row in demo_rows()
    ]
    verdicts = [detect(text) == lang for text, lang in texts if text]
    assert sum(verdicts) >= 0.98 * len(verdicts) > 0


def test_neighbours_do_not_mislead():
    assert detect("今天下午的渡轮因为大风停运，乘客们只好在码头等待。") == "zh"
    assert detect("港町議選、現新五氏立候補") == "ja"
    assert detect("颱風過後，渡輪將於明日復航") == "zh"
    assert detect("Amazon Elastic Kubernetes Service で動かす") == "ja"
    assert detect("The word すし is known to all who have been to the harbour.") == "en"


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Was geschah am 4. Januar?", "de"),
        ("【事件】営利目的で麻薬所持容疑 周南署が男3人逮捕", "ja"),
        ("港町議選、現新五氏立候補", "zh"),
        ("North Harbour Summer Night Market 8/2メモ | North Harbour Weekly", "ja"),
        ("Fergen går ikke i dag på grunn av sterk vind, og passasjerene må vente på kaia.", "nb"),
        (
            "Ferjan siglir ikki í dag orsakað av ógvusligum vindi, og fólkið má bíða á keiini.",
            "fo",
        ),
        ("To say that the boat leaves, people in the harbour say ふねがでます and wave.", "en"),
        ("We use cookies to give you the best. " * 8 + "Die Fähre fährt heute nicht. " * 90, "de"),
    ],
)
def test_a_label_stands_where_the_text_is_not_clear(text, label):
    assert checked_label(text, label) == label
