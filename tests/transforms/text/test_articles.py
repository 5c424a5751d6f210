"""The rules for columns against the rules for one text."""

import re
import sys
import unicodedata
from itertools import groupby
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.transforms.base.columns.characters import stands_alone
from newsmill.transforms.text import TEXT_FIELDS
from newsmill.transforms.text.articles import clean_articles
from newsmill.transforms.text.composition.compose import compose
from newsmill.transforms.text.composition.cuts import without_cut_mark
from newsmill.transforms.text.edits import Edits, lost_text
from newsmill.transforms.text.fold import fold
from newsmill.transforms.text.fold_columns import fold_all
from newsmill.transforms.text.plain import skeleton
from newsmill.transforms.text.plain.characters import HARMLESS
from newsmill.transforms.text.plain.field import clean_field, read_field, unescaped
from newsmill.transforms.text.rules import RULES
from newsmill.transforms.text.rules.rule import Rule
from support import cases, demo_rows, first_rows

CHARACTERS = [chr(point) for point in range(sys.maxunicode + 1) if not 0xD800 <= point < 0xE000]
PHRASES = [
    "Pier",
    "The pier reopens on Friday",
    "PIER",
    "朝市が五年ぶりに復活した",
    "It took a year",
]
MARKS = [
    *" \n\t\xa0\u3000\u200b\ufffd\u0301ﾞ.。|｜…‥・([]<&’'éÃ©Å☃",
    *(
        " | ",
        "...",
        " [...]",
        "・・・",
        "．．",
        " [+12 chars]",
        ". ",
        "\n\n",
        "&amp;",
        "<p>",
        "</p>",
    ),
    *(
        "Read more",
        "Read ",
        " more",
        "[mehr]",
        "(read more)",
        "続きを読む",
        "《あさ》",
        "［＃「x」］",
    ),
    *("&#", "&#39;", "&auml", ";", "&nbs", "&quo", "&helip", "&rsquo", "p"),
    *("The post ", " appeared first on Notes.", "/p", "eacute;", "\\u201cA", "â€™", "window.a"),
]
FIELD = st.lists(st.sampled_from(PHRASES) | st.sampled_from(MARKS), max_size=5).map("".join)
BODY = st.just("") | FIELD
TAGS = [
    *(
        "<p>",
        "</p>",
        "<br/>",
        "<br />",
        "<td>",
        "</td>",
        "<tr>",
        "<sup>",
        "<svg>",
        "</svg>",
        "<q1>",
    ),
    *(
        '<a href="x">',
        '<a b="<">',
        '<a b=">" c="">',
        "</a>",
        '<a class="more-link">',
        "<",
        ">",
        "a",
    ),
]


def cleaned_plainly(raw, rules):
    """One article, with every rule on every text and no shortcut."""

    def with_rules(on, text, *others):
        for rule in rules:
            text = rule.change(text, *others) if rule.on == on and text else text
        return text

    raw = [with_rules("raw", unescaped(each)) for each in raw]
    raw = [with_rules("markup", each) if "<" in each else each for each in raw]
    plain, had_markup = zip(*map(read_field, raw), strict=True)
    title, description, content = fields = tuple(with_rules("field", each) for each in plain)
    if content and content.startswith(without_cut_mark(description)):
        description = ""
    text = compose(title, *(with_rules("body", each, title) for each in (description, content)))
    last = (rule for rule in rules if rule.on in ("article", "line"))
    for on, group in groupby(last, lambda rule: rule.on):
        lines = re.findall(r"[^\n]*\n+|[^\n]+", text) if on == "line" else [text]
        first = int(on == "line" and text.partition("\n")[0] == title)
        for rule in group:
            lines[first:] = [line and rule.change(line) for line in lines[first:]]
        text = "".join(lines).rstrip("\n" * (on == "line"))
    return title, text, fields, any(had_markup)


def as_columns(rows):
    return [pa.array(column, pa.large_string()) for column in zip(*rows, strict=True)]


def check(rows, rules=RULES):
    cleaned = clean_articles(*as_columns(rows), rules)
    fields = zip(*(column.to_pylist() for column in cleaned.fields), strict=True)
    columns = cleaned.title.to_pylist(), cleaned.text.to_pylist(), fields, cleaned.had_markup
    for row, found in zip(rows, zip(*columns, strict=True), strict=True):
        assert found == cleaned_plainly(row, rules), row


def fields_of(rows):
    return [tuple(row.get(name) or "" for name in TEXT_FIELDS) for row in rows]


@pytest.mark.slow
@settings(max_examples=400)
@given(st.lists(st.tuples(FIELD, BODY, BODY), min_size=1, max_size=10))
def test_a_column_is_cleaned_as_its_rows_are(rows):
    check(rows + [(title, body, body) for title, body, _ in rows])


def replacing(old, new, on="field", cued=True):
    return Rule(
        f"{old} on {on}", lambda text, *_: text.replace(old, new), on, old if cued else None
    )


# Each makes work for a later one, in texts that had no cue at first.
MORE_RULES = [
    replacing("PIER", "Dock", cued=False),
    replacing("Dock", "It took a year. Read more"),
    replacing("Friday", "Sunday", "body"),
    replacing("Sunday", "", "body", cued=False),
    replacing("Pier\nIt", "Quay", "article"),
    replacing("Quay", "", "article", cued=False),
]


@given(
    st.lists(st.tuples(FIELD, BODY, BODY), min_size=1, max_size=10),
    st.lists(st.sampled_from([*RULES, *MORE_RULES]), unique=True),
)
def test_any_rules_give_the_same_with_and_without_their_cues(rows, rules):
    check(rows + [(title, body, body) for title, body, _ in rows], rules)


def test_edits_name_the_rule_the_row_and_what_it_lost():
    rows = [("PIER", "", "Calm."), ("T", "", "Calm."), ("PIER", "", "PIER two. Read more")]
    clean_articles(*as_columns(rows), [replacing("PIER", "P"), *RULES], edits=(edits := Edits()))
    assert edits.counts == {"PIER on field": {0: 3, 2: 6}, "read_more": {2: 10}}
    assert ("read_more", 2, "Read more") in edits.passages


def test_no_rule_removes_what_the_user_keeps():
    rows = [("T", "", "Calm.\nPhoto: Ann Lee/AFP\nPhoto: Bo Ek/AFP\nDry.")]
    cleaned = clean_articles(*as_columns(rows), edits=Edits(["ann  LEE"]))
    assert cleaned.text.to_pylist() == ["T\nCalm.\nPhoto: Ann Lee/AFP\nDry."]


@given(st.lists(st.tuples(st.sampled_from(["", " ", "\n"]), st.booleans()), max_size=12))
def test_the_lost_text_is_the_sentences_that_went(parts):
    sentences = [(f"{chr(65 + n) * 9}.{joint}", goes) for n, (joint, goes) in enumerate(parts)]
    old = "".join(text for text, _ in sentences)
    new = "".join(text for text, goes in sentences if not goes)
    lost = "".join(text for text, goes in sentences if goes)
    assert sorted(filter(str.isalpha, lost_text(old, new))) == sorted(filter(str.isalpha, lost))


@given(*[st.text("ab .\n")] * 4)
def test_shared_words_have_no_say_in_the_lost_text(start, one, other, end):
    found = lost_text(old := start + one + end, new := start + other + end)
    with patch("newsmill.transforms.text.edits._without_shared_words", lambda *texts: texts):
        assert found == lost_text(old, new)


def test_a_rule_on_markup_counts_visible_text_and_leaves_plain_fields_alone():
    rule = replacing("<i>Ad</i>", "", "markup")
    contents = ["<p>A<i>Ad</i></p>", "&lt;p&gt;B&lt;i&gt;Ad&lt;/i&gt;&lt;/p&gt;", "C<i>Ad</i>"]
    are_plain = [np.array([False, False, True])] * 3
    columns, edits = as_columns([("", "", each) for each in contents]), Edits()
    cleaned = clean_articles(*columns, [rule], are_plain, edits)
    assert cleaned.text.to_pylist() == ["A", "B", "C<i>Ad</i>"]
    assert edits.counts == {rule.name: {0: 2, 1: 2}}


def test_the_cases_and_the_demo():
    check(fields_of([*cases("text"), *cases("furniture"), *demo_rows()]))


@pytest.mark.slow
def test_real_articles(shared_articles):
    for file in sorted(shared_articles.iterdir()):
        check(fields_of(first_rows(file, most_bytes=1_500_000)))


def test_what_has_no_cue_is_indeed_harmless():
    for character in re.findall(f"[{HARMLESS}]", "".join(CHARACTERS)):
        assert stands_alone(character) or unicodedata.decomposition(character).startswith("<")
        assert character in " \n\u3000" or not character.isspace()
        assert clean_field(text := f"か{character}e") == text == unicodedata.normalize("NFC", text)


def test_what_stands_alone_is_never_composed():
    pairs = (unicodedata.decomposition(each).split() for each in CHARACTERS)
    seconds = {chr(int(pair[1], 16)) for pair in pairs if len(pair) == 2 and pair[0][0] != "<"}
    marks = filter(unicodedata.combining, CHARACTERS)
    assert not any(map(stands_alone, [*seconds, *marks, *unicodedata.normalize("NFD", "한")[1:]]))


@given(st.lists(st.text() | FIELD))
def test_a_column_is_folded_as_its_texts_are(texts):
    column = pa.array(["cut off", *texts], pa.large_string())[1:]
    assert fold_all(column).to_pylist() == list(map(fold, texts))


@given(st.lists(st.sampled_from(TAGS), max_size=8).map("".join))
def test_usual_tags_need_no_closer_look(markup):
    found = list(skeleton.skeleton(markup))
    with patch.object(skeleton, "_usual_skeleton", return_value=None):
        assert found == list(skeleton.skeleton(markup))
