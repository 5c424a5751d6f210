import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.text.compose import clean_article, compose
from support import cases

SENTENCES = [
    "Snow fell.",
    "The pass closed at noon.",
    "雪が降った。",
    "峠は正午に閉鎖された。",
    "Art won.",
]
FIELDS = st.lists(st.sampled_from(SENTENCES), unique=True, max_size=4)


def narrow(text):
    return unicodedata.normalize("NFKC", text)


@pytest.mark.parametrize("case", cases("text"), ids=lambda case: case["case"])
def test_cases(case):
    text = clean_article(*(case[name] or "" for name in ("title", "description", "content"))).text
    assert [narrow(text).count(narrow(part)) for part in case["once"]] == [1] * len(case["once"])
    assert [part for part in case["never"] if narrow(part) in narrow(text)] == []


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (("Top 1", "", "Top 10 walks"), "Top 1\nTop 10 walks"),
        (("Storm", "", "A big Storm came."), "Storm\nA big Storm came."),
        (("Storm", "A summary.", "Storm came."), "Storm\nA summary.\nStorm came."),
        (("STORM WARNING", "", "Storm  warning: stay in."), "Storm warning: stay in."),
        (
            ("A storm warning for all the co…", "", "A storm warning for all the coast."),
            "A storm warning for all the coast.",
        ),
        (("No…", "", "Nobody came."), "No…\nNobody came."),
        (("Er kam", "Er kam nicht.", "Sie ging nicht."), "Er kam nicht.\nSie ging nicht."),
        (("Pier", "Pier - It reop… [+12 chars]", "It reopened."), "Pier\nIt reopened."),
        (
            ("T", "The old pier reopened on Friday.", "The old pier reopened on Friday, late."),
            "T\nThe old pier reopened on Friday, late.",
        ),
        (
            ("He has resigned", "", "The post has first appeared on X."),
            "He has resigned\nThe post has first appeared on X.",
        ),
        (("T", "Art", "A party began."), "T\nArt\nA party began."),
        (("T", "He said 'no' - twice", "He said ‘no’ – twice."), "T\nHe said ‘no’ – twice."),
        (
            ("Pier", "Pier It reopened on…", "It reopened on Friday."),
            "Pier\nIt reopened on Friday.",
        ),
        (("T", "Children Should Read More", ""), "T\nChildren Should Read More"),
        (("T", "It ends. Continue Reading at Notes", ""), "T\nIt ends."),
        (("朝市", "開かれた。「朝市」の続きを読む", ""), "朝市\n開かれた。"),
        (
            ("Row", "The post first appeared on a forum.", ""),
            "Row\nThe post first appeared on a forum.",
        ),
        (
            ("Mail", "The post is late. The post Mail appeared first on N.", ""),
            "Mail\nThe post is late.",
        ),
        ((" ", "<img src='a'>", ""), ""),
    ],
)
def test_examples(fields, text):
    assert clean_article(*fields).text == text


@given(FIELDS, FIELDS, FIELDS)
def test_no_sentence_is_lost(title, description, content):
    text = compose(*map(" ".join, (title, description, content)))
    assert all(sentence in text for sentence in title + description + content)


@given(
    FIELDS.filter(bool),
    st.integers(1, 60),
    st.sampled_from(["", "...", "…", " […]", "・・・", ".."]),
)
def test_a_cut_off_start_is_left_out_whichever_field_holds_it(sentences, length, mark):
    whole = " ".join(sentences) + " " + "And so it went on for a good while longer. " * 2 + "End"
    start = whole[:length].rstrip() + mark
    assert compose("Title", start, whole) == compose("Title", whole, start) == f"Title\n{whole}"
