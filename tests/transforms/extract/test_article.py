from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.extract.article import read_article
from newsmill.transforms.extract.record import Record, read_record
from newsmill.transforms.settings.corpus import SplitSettings
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.sources.rows import FIELDS, Row

HALVES = SplitSettings(val=0.33, test=0.33)


def article(shares=HALVES, **fields):
    record = read_record(Row(1, fields), "0" * 32, SourceSettings())
    return read_article(record, shares) if isinstance(record, Record) else record


def test_splits_are_pinned():
    """Stored corpora depend on these. A change needs a new version of the hashes."""
    splits = [article(link=f"https://a.example/{n}", title="雪").split for n in range(6)]
    assert splits == ["test", "train", "train", "val", "train", "val"]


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
