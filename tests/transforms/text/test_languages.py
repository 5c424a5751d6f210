import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.text.languages import clean_sample, detect, language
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
    rows = [{name: value or "" for name, value in row.items()} for row in demo_rows()]
    verdicts = [detect(text) == row["lang"] for row in rows if (text := clean_sample(row))]
    assert sum(verdicts) >= 0.98 * len(verdicts) > 0


def test_markup_and_neighbours_do_not_mislead():
    html = '<div class="the article with all of the text that we have">Die Fähre fährt nicht.</div>'
    assert detect(clean_sample({"content": html})) == "de"
    assert detect("今天下午的渡轮因为大风停运，乘客们只好在码头等待。") == "zh"
    assert detect("港町議選、現新五氏立候補") == "ja"
    assert detect("颱風過後，渡輪將於明日復航") == "zh"
    assert detect("Amazon Elastic Kubernetes Service で動かす") == "ja"
    assert detect("The word すし is known to all who have been to the harbour.") == "en"
