import html
import unicodedata

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.text.articles import clean_article, clean_articles
from newsmill.transforms.text.composition.compose import compose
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


CASES = [*cases("text"), *cases("furniture")]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_cases(case):
    text = clean_article(*(case[name] or "" for name in ("title", "description", "content")))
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
    assert clean_article(*fields) == text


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


FULL = "The old pier reopened on Friday after repairs. Hundreds came to watch the first ferry."


@pytest.mark.parametrize(
    ("description", "content", "body"),
    [
        (f"{FULL[:60]} (...)\n\n-\nHarbour", FULL, f"{FULL}\nHarbour"),
        (f"{FULL[:60]}\nFollow us", FULL, f"{FULL}\nFollow us"),
        (f"{FULL[:60]} […] Join our club.", FULL, f"{FULL}\nJoin our club."),
        (f"{FULL[:60]}…\nAd", f"{FULL}\nAd", f"{FULL}\nAd"),
        (f"{FULL[:60]}…\n{'Stamp' * 9}", FULL, f"{FULL}\n{'Stamp' * 9}"),
        (FULL, f"{FULL[:60]}…\n{'Stamp' * 9}", f"{FULL}\n{'Stamp' * 9}"),
        (f"Ferries return. {FULL[:46]}", FULL, f"Ferries return.\n{FULL}"),
        ("It pays :)", "It pays 🙂", "It pays 🙂"),
        (f"{FULL[:20]}\ufffd [...]", FULL, FULL),
        ("晴れた。港の朝市が五年ぶりに開かれた。", "港の朝市が五年ぶりに開かれた。客が並んだ。",
         "晴れた。\n港の朝市が五年ぶりに開かれた。客が並んだ。"),
    ],
)  # fmt: skip
def test_what_both_fields_say_is_said_once(description, content, body):
    assert clean_article("T", description, content) == f"T\n{body}"


@pytest.mark.parametrize(
    "description",
    [
        f"According to Prof. {FULL[47:]}",
        f'"{FULL[:45]}...", said the mayor.',
        f'"{FULL[:46]} We are glad", he said.',
        f"{FULL[:31]} (...) and closed again.",
        f"{FULL[:45]} that cost a fortune.",
    ],
)
def test_no_sentence_is_torn(description):
    assert compose("T", description, FULL) == f"T\n{description}\n{FULL}"


@pytest.mark.parametrize(
    ("title", "body", "text"),
    [
        ("Pier", "Harbour\nPIER\nIt reopened.", "Pier\nHarbour\nIt reopened."),
        ("The old pier reopens after a year of repairs | Notes",
         "The old pier reopens after a year of repairs\nYes.",
         "The old pier reopens after a year of repairs | Notes\nYes."),
        ("Mayor reopens the pier after repairs", "The mayor reopens the pier after repairs.",
         "The mayor reopens the pier after repairs."),
        ("港の朝市が五年ぶりに復活 | 里山通信", "港の朝市が五年ぶりに復活 客が並んだ。",
         "港の朝市が五年ぶりに復活 | 里山通信\n客が並んだ。"),
        ("Rain", "a\nb\nc\nRain\nd", "Rain\na\nb\nc\nRain\nd"),
    ],
)  # fmt: skip
def test_a_title_in_the_first_lines_is_said_once(title, body, text):
    assert compose(title, "", body) == text


@pytest.mark.parametrize(
    "ending",
    [
        " The post <strong>Old pier </strong> appeared first on Notes.",
        " Old pier first appeared on Notes.",
        "\nL’article Old pier est apparu en premier sur Notes.",
        " 投稿 Old pier は 里山通信 に最初に表示",
        " This article originally appeared on Notes at https://notes.example/pier",
        " Lire la suite sur Le Port",
        " Read More Here →",
        " [read more]",
        " [mehr]",
        "続きをみる",
        "\nRead more: https://notes.example/pier",
    ],
)
def test_footers_and_links_are_removed(ending):
    body = f"<p>{html.escape('It reopened…' + ending).replace(chr(10), '<br>')}</p>"
    assert clean_article("Old pier", body, "") == "Old pier\nIt reopened…"


@pytest.mark.parametrize(
    "body",
    [
        "It is old. Old pier first appeared on a map in 1900.",
        "You can read more here.",
        'Some already call it, "Old pier"',
        "Il enquête pour en savoir plus.",
        "Das Programm kann die Datei nicht mehr lesen.",
        "It ends. Read more on the history of the pier in our book.",
    ],
)
def test_prose_that_resembles_a_footer_stays(body):
    assert clean_article("Old pier", body, "") == f"Old pier\n{body}"


@pytest.mark.parametrize("gap", [" ", "", "\n"])
def test_what_follows_a_footer_stays_as_a_line(gap):
    body = f"One. The post Pier appeared first on Notes.com.{gap}Tickets are free."
    assert clean_article("Pier", body, "") == "Pier\nOne.\nTickets are free."


def test_a_link_that_is_a_line_goes_wherever_it_stands():
    assert clean_article("T", "One.\nContinue reading.\nTwo.", "") == "T\nOne.\nTwo."


@pytest.mark.parametrize(
    ("field", "had_markup"),
    [("<b>a</b>", True), ("&lt;p&gt;a&lt;/p&gt;", True), ("a &amp; b", False), ("a<b", False)],
)
def test_markup_is_noticed_in_any_field(field, had_markup):
    for fields in ((field, "", ""), ("", field, ""), ("", "", field), ("", field, field)):
        columns = (pa.array([each], pa.large_string()) for each in fields)
        assert clean_articles(*columns).had_markup.tolist() == [had_markup]


NUMBERED = st.lists(st.integers(0, 9), unique=True, max_size=7)
FORMS = [
    "Ferry number {} left the harbour. ",
    "第{}便は定刻どおりに港を出た。",
    "Line {} of the harbour log is here\n",
]


@given(NUMBERED, NUMBERED, st.sampled_from(FORMS))
def test_each_sentence_of_overlapping_fields_is_said_exactly_once(description, content, form):
    fields = ("".join(map(form.format, each)).strip() for each in (description, content))
    text = compose("Title", *fields)
    assert all(text.count(form.format(number).strip()) == 1 for number in description + content)


PIECES = st.sampled_from(
    [*SENTENCES, *"\n .…。「」\"<>&|", "[…]", "<p>", "Read more", "The post ",
     " appeared first on ",
     "続きを読む", "《あ》", "［＃", "\\u201ca", "\\ud83d", "/p"]
)  # fmt: skip
ANYTHING = st.lists(PIECES | st.text(max_size=3), max_size=10).map("".join)


@given(ANYTHING, ANYTHING, ANYTHING)
def test_cleaning_never_raises_and_gives_nfc(title, description, content):
    text = clean_article(title, description, content)
    assert unicodedata.is_normalized("NFC", text.encode().decode())
