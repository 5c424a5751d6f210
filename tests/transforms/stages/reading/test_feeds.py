import csv
import json
from collections import Counter
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.transforms.errors import InputError
from reading import read
from support import SHARED

RSS = """<?xml version="1.0" encoding="{encoding}"?>{doctype}
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>
<title>Harbour</title><link>https://a.example/</link><language>en-US</language>
{items}</channel></rss>"""


def rss(*items, encoding="utf-8", doctype=""):
    items = "".join(f"<item>{item}</item>" for item in items)
    return RSS.format(items=items, encoding=encoding, doctype=doctype)


SPELLED = {
    "a.rss": rss(
        "<guid isPermaLink='false'>7</guid><link>https://a.example/7</link><title>Ferry</title>"
        "<content:encoded><![CDATA[<p>Wind &amp; rain</p>]]></content:encoded>"
        "<pubDate>Sun, 01 Mar 2026 09:00:00 +0900</pubDate>"
    ),
    "a.xml": """<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en">
        <link href="https://a.example/"/><entry><id>7</id><link href="https://a.example/7"/>
        <title>Ferry</title><updated>2026-03-01T00:00:00Z</updated>
        <content type="html">&lt;p>Wind &amp;amp; rain&lt;/p></content></entry></feed>""",
    "a.json": """{"version": "https://jsonfeed.org/version/1.1", "language": "en",
        "home_page_url": "https://a.example/", "items": [{"id": 7, "url": "https://a.example/7",
        "title": "Ferry", "content_html": "<p>Wind &amp; rain</p>",
        "date_published": "2026-03-01T00:00:00Z"}]}""",
}


@pytest.mark.parametrize("name", SPELLED)
def test_each_kind_of_feed_gives_the_row_that_an_export_gives(tmp_path, name):
    row = {"id": 7, "link": "https://a.example/7", "lang": "en", "title": "Ferry"}
    row |= {"content": "<p>Wind &amp; rain</p>", "published": "2026-03-01"}
    exported = read(tmp_path / "b.jsonl", json.dumps(row | {"feed": "https://a.example/"})).records
    assert read(tmp_path / name, SPELLED[name]).records == exported
    assert exported[0].published == datetime(2026, 3, 1)


@pytest.mark.parametrize(
    ("declared", "used", "title"),
    [
        ("Shift_JIS", "cp932", "①番の船です"),
        ("EUC-JP", "euc_jp", "船が出る"),
        ("ISO-8859-1", "cp1252", "L’été à 5 €"),
        ("utf-8", "cp1252", "L’été"),
        ("ISO-8859-1", "utf-8", "L’été"),
        ("no-such", "utf-16", "船が出る"),
    ],
)
def test_encodings(tmp_path, declared, used, title):
    data = rss(f"<title>{title}</title>", encoding=declared).encode(used)
    assert read(tmp_path / "a.rss", data).titles == [title]


def test_a_blurb_is_read_only_for_want_of_other_text(tmp_path):
    blurb = "<itunes:summary>Q &amp; A</itunes:summary>"
    data = rss(f"{blurb}<description>Notes</description>", blurb)
    texts = [(each.description, each.content) for each in read(tmp_path / "a.rss", data).records]
    assert texts == [("Notes", ""), ("Q & A", "")]


def test_no_link_is_made_up(tmp_path):
    atom = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://a.example/feed">
        <title>Harbour</title><entry><title>a</title><link href=""/></entry></feed>"""
    for data in (atom, rss("<guid>7</guid><title>a</title>")):
        assert [each.link for each in read(tmp_path / "a.xml", data).records] == [None]


def test_a_default_language_yields_to_clear_text(tmp_path):
    found = read(tmp_path / "a.rss", rss("<title>船が出る</title>", "<title>Déjà vu</title>"))
    assert [record.lang for record in found.records] == ["ja", "en"]
    trusted = read(tmp_path / "a.rss", check_language="none").records
    assert [record.lang for record in trusted] == ["en", "en"]
    assert [each.doc_id for each in trusted] == [each.doc_id for each in found.records]


def test_a_feed_that_is_not_well_formed_is_read(tmp_path):
    data = "\n" + rss("<title>Q & A\x0c</title>", "<title>b</title><description>cut")
    found = read(tmp_path / "a.rss", data[: data.index("cut") + 2])
    assert found.titles == ["Q & A", "b"]
    assert "cut short" in found.warnings()


@pytest.mark.parametrize("gap", ["", "\n"])
def test_only_plain_entities_are_resolved(tmp_path, gap):
    (tmp_path / "note.txt").write_text("private")
    entities = [
        f'<!ENTITY file SYSTEM "{(tmp_path / "note.txt").as_uri()}">',
        '<!ENTITY a "plain">',
        '<!ENTITY b "&a;&a;">',
    ]
    doctype = gap.join(["", "<!DOCTYPE rss [", *entities, "]>"])
    (title,) = read(
        tmp_path / "a.rss", rss("<title>&file; &a; &b;</title>", doctype=doctype)
    ).titles
    assert "private" not in title and title.count("plain") == 1


def item(number, text="Calm sea.", extra="", as_cdata=False):
    text = f"<![CDATA[{text}]]>" if as_cdata else text
    return (
        f"<title>Story {number}</title><description>{text}</description>{extra}"
        f"<link>https://a.example/{number}</link>"
    )


@pytest.mark.parametrize("as_cdata", [False, True])
@pytest.mark.parametrize(
    ("text", "extra", "expected"),
    [
        ("Wind <!-- rain", "", "Wind <!-- rain"),
        ("<![CDATA[<p>Wind & rain</p>", "", "Wind & rain"),
        ('Wind <svg width="1">and rain', "", "Wind and rain"),
        ("Wind <?php rain", "", "Wind <?php rain"),
        ("<p><![if !lists]>Wind<![endif]><?xml:namespace prefix = o /></p>", "", "Wind"),
        ("If a <b holds", "", "If a <b holds"),
        ("Wind &#55357;&#56832; &#x110000;", "", "Wind 😀 \ufffd"),
        ("R&D, Q&A &copy 2026 &#8211 ?a=1&copy=2", "", "R&D, Q&A © 2026 – ?a=1&copy=2"),
        ("Wind", "<category><![CDATA[Sea</category><comments><![CDATA[a]]></comments>", "Wind"),
        ("Wind", "<gml:pos>45 -71</gml:pos>", "Wind"),
        ("Wind", '<gml:pos xmlns:gml="http://www.opengis.net/gml">45 -71</gml:pos>', "Wind"),
    ],
)
def test_a_fault_in_one_item_changes_no_other(tmp_path, text, extra, expected, as_cdata):
    others = "<!-- a --><?b?>Calm sea." if as_cdata else "Calm sea."
    items = [item(n, others, as_cdata=as_cdata) for n in range(6)]
    sound = read(tmp_path / "a.rss", rss(*items)).records
    items[3] = item(3, text, extra)
    found = read(tmp_path / "a.rss", rss(*items))
    assert found.texts[3] == f"Story 3\n{expected}"
    assert found.records[3].link == "https://a.example/3"
    assert found.records[:3] + found.records[4:] == sound[:3] + sound[4:]


@pytest.mark.parametrize(
    ("broken", "fault"),
    [("<description>Open", "<description> is never closed"), ("<source>" + item(2), "its XML")],
)
def test_an_item_past_mending_is_a_drop(tmp_path, broken, fault):
    found = read(tmp_path / "a.rss", rss(item(1), broken, item(3)))
    assert found.titles == ["Story 1", "Story 3"]
    assert f"a.rss, item 2: {fault}" in found.rejections[0].detail


@pytest.mark.parametrize("title", ["Harbour", "R&D", "<![CDATA[Harbour", "R&D<!-- <entry> -->"])
def test_quoted_and_commented_items_are_none(tmp_path, title):
    quote = "<item><title>a</title></item><item><title>b</title></item>"
    data = rss(item(1, quote, as_cdata=True), item(2)).replace("Harbour", title)
    found = read(tmp_path / "a.rss", data.replace("</channel>", f"<!-- {quote} --></channel>"))
    assert [each.description for each in found.records] == [quote, "Calm sea."]
    assert {each.feed for each in found.records} == {"https://a.example/"}


@pytest.mark.parametrize(
    "text", ["<description>a</description><b> or <![CDATA[ b", "</item>\n<item>"]
)
def test_cdata_in_a_well_formed_feed_may_quote_anything(tmp_path, text):
    found = read(tmp_path / "a.rss", rss(item(1, text, as_cdata=True), item(2)))
    assert [each.description for each in found.results] == [text, "Calm sea."]


def test_an_item_without_its_bracket_is_read(tmp_path):
    found = read(tmp_path / "a.rss", rss(item(1), item(2)).replace("<item>", "<item ", 1))
    assert found.titles == ["Story 1", "Story 2"]


_SCRAPS = '<!-- --> <![CDATA[ ]]> <? ?> <svg> </svg> <p> </p> < > & &a &#0; &#xD800; " <![x <!a'


@settings(max_examples=30)
@given(st.lists(st.lists(st.sampled_from(_SCRAPS.split()), max_size=4), min_size=1, max_size=4))
def test_every_item_is_a_row(tmp_path_factory, scraps):
    items = [item(n, " a ".join([*each, "end"])) for n, each in enumerate(scraps)]
    rows = read(tmp_path_factory.mktemp("feed") / "a.rss", rss(*items)).rows
    assert len(rows) == len(items)
    for n, row in enumerate(rows):
        assert row.fault or (row.fields["title"], row.fields["link"][-1]) == (f"Story {n}", str(n))
        assert row.fault or row.fields["description"].endswith("end")


def atom(entry):
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><entry>{entry}</entry></feed>'


@pytest.mark.parametrize(
    ("element", "expected"),
    [
        (
            '<summary type="text">Write &amp;amp; in &lt;b>a&lt;/b></summary>',
            "Write &amp; in <b>a</b>",
        ),
        ('<title type="text">It&amp;#8217;s open</title>', "It’s open"),
        ('<summary type="text">&lt;p>One.&lt;/p> Two&amp;hellip;</summary>', "One.\nTwo…"),
        ("<title>When to use &lt;hr></title>", "When to use <hr>"),
        ("<summary>Don&amp;rsquo;t &lt;b>ask&lt;/b></summary>", "Don’t ask"),
        ('<content type="text">&lt;p>A page after all&lt;/p></content>', "A page after all"),
        ('<content type="html">Use &lt;b>this&lt;/b></content>', "Use this"),
    ],
)
def test_plain_text_is_not_parsed_as_html(tmp_path, element, expected):
    assert read(tmp_path / "a.xml", atom(element)).texts == [expected]


def test_a_relative_link_is_read_wherever_it_stands(tmp_path):
    parts = ["<id>tag:7</id>", '<link href="/posts/7"/>', "<title>a</title>"]
    first, second = (read(tmp_path / "a.xml", atom("".join(each))) for each in (parts, parts[::-1]))
    assert first.records == second.records and first.records[0].link == "/posts/7"


def test_a_broken_json_feed_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot be read to its end"):
        read(tmp_path / "a.json", SPELLED["a.json"][:-9])


@pytest.mark.slow
def test_all_real_feeds_are_read():
    if not (SHARED / "feeds").is_dir():
        pytest.skip("the real feeds are not in ../shared/data/feeds")
    with open(SHARED / "feeds-index.tsv") as index:
        items = {row["file"]: int(row["items"]) for row in csv.DictReader(index, delimiter="\t")}
    found = read(SHARED / "feeds")
    counts = {name.partition("/feeds/")[2]: each.rows for name, each in found.by_source.items()}
    assert Counter(counts) == Counter(items)
    assert not found.rejections
    for record in found.records:
        assert "\ufffd" not in record.title or "speakerdeck" in record.link
