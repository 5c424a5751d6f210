from collections import Counter
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.extract.article import read_article
from newsmill.transforms.extract.values import timestamp
from newsmill.transforms.settings import SplitSettings
from newsmill.transforms.sources.rows import FIELDS, Row

HALVES = SplitSettings(val=0.33, test=0.33)


def article(shares=HALVES, **fields):
    return read_article(Row(1, fields), shares)


def test_ids_and_splits_are_pinned():
    """Stored corpora depend on these. A change needs a new version of the hashes."""
    assert (
        article(id="1", link="https://a.example/1", title="雪").doc_id
        == "a261df166ab33f99bd2d9a0834412703"
    )
    splits = [article(link=f"https://a.example/{n}", title="雪").split for n in range(6)]
    assert splits == ["test", "train", "train", "val", "train", "val"]


def test_text_that_moves_between_fields_is_another_row():
    assert article(title="ab", content="c").doc_id != article(title="a", content="bc").doc_id


def test_the_default_shares():
    shares = SplitSettings()
    splits = Counter(
        article(shares, link=f"//a.example/{n}", title="x").split for n in range(20_000)
    )
    assert 150 < splits["val"] < 250 and 150 < splits["test"] < 250


@given(st.integers(0, 10**6))
def test_the_split_follows_the_link_or_else_the_text(number):
    first = article(link=f"https://a.example/{number}", title="One")
    second = article(link=f"http://www.a.example/{number}?utm_source=x", title="Two")
    assert first.split == second.split
    assert article(id="1", title=f"A {number}").split == article(id="2", title=f"ａ{number}").split


@given(st.dictionaries(st.sampled_from(FIELDS), st.text(min_size=1)))
def test_any_row_is_an_article_or_has_a_reason(fields):
    result = article(**fields)
    assert getattr(result, "text", None) or result.reason in ("empty", "malformed")


@pytest.mark.parametrize(
    "raw",
    [
        "2026-03-01T09:00:00+09:00",
        "2026-03-01",
        "2026-03-01 00:00:00Z",
        "Sun, 01 Mar 2026 09:00:00 +09:00",
        "1 Mar 2026 09:00 GMT+0900",
        "Sat, 28 Feb 2026 19:00:00 EST",
        "1772323200",
        "1772323200000",
    ],
)
def test_dates(raw):
    assert timestamp(raw) == datetime(2026, 3, 1)


@pytest.mark.parametrize(
    "raw",
    [
        "01/03/2026",
        "soon",
        "202603011200",
        "March 3, 2026 9:30 PM",
        "3 Mar 2026 09:30:00 JST",
        " ",
        "0001-01-01T00:00+09:00",
    ],
)
def test_unreadable_dates_are_not_guessed(raw):
    assert timestamp(raw) is None
