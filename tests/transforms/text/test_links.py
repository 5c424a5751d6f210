import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.text.links import canonical_link


@pytest.mark.parametrize(
    "link",
    [
        "http://www.A.example:80/café/?b=2&a=1",
        " https://a.example/caf%c3%a9?a=1&amp;b=2#omrss",
        "https://a.example/café?a=1&ns_mchannel=rss&ITO=1490&b=2&wt_mc=rss.red&ref=rss",
    ],
)
def test_spellings_of_one_link(link):
    assert canonical_link(link) == "a.example/café?a=1&b=2"


def test_what_names_an_article_is_kept():
    ends = ["/a", "/A", "/a?ref=7", "/a?ref=8", "/a?item=1", "/#!/1", "/#!/2", "/%82%a0", "/%82%a2"]
    assert len({canonical_link(f"https://a.example{end}") for end in ends}) == len(ends)


@given(
    st.lists(st.sampled_from(["www.", "a", "A", ".", "/", ":80", "%41", "&amp;", "?", "#", " "]))
)
def test_the_shortcut_for_plain_links_changes_nothing(parts):
    link = "https://" + "".join(parts)
    assert canonical_link(link) == canonical_link(f" {link}")
