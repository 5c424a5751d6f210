import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from newsmill.sql.output import printable
from newsmill.sql.report import page as kit
from newsmill.sql.report.html import as_html
from newsmill.sql.report.markdown import as_markdown

SIGNS = [
    *"<>&\"'`*_[]()|\\#!~-+=.:/ \n1a骨▁",
    "<b>",
    "&lt;",
    "www.",
    "http://",
    "</svg>",
    "<1@a.b>",
]
awkward = st.lists(st.sampled_from(SIGNS), min_size=1, max_size=8).map("".join).filter(str.strip)


def page_of(*blocks):
    return kit.Page("Title", "Subtitle", [kit.Section("Section", blocks)])


def everywhere(text):
    blocks = [
        *(block(text) for block in (kit.Heading, kit.Paragraph, kit.Note, kit.Notice)),
        kit.Verdict(text, [text]),
        kit.Headlines({text: text}),
        kit.Table([text, text], [[text, text], [text, text]], marked=[1]),
        kit.BarChart(text, [kit.Bar(text, [1], text)]),
        kit.BarChart(text, [kit.Bar(text, [1, 2], text)], [text, text]),
        kit.Histograms(text, [text], {text: [1]}),
        kit.LineChart(text, [text, text], {text: [[1, 2]]}),
        kit.Tokens(text, [kit.Token(text, hint=text)], text),
        kit.Excerpt(text, [line := text.replace("\n", " "), kit.Struck(line), line], text),
    ]
    return kit.Page(text, text, [kit.Section(text, blocks)])


def from_markdown(page):
    return MarkdownIt().enable(["table", "strikethrough"]).render(as_markdown(page))


def structure(html):
    """The elements and their attributes' names, without what only chooses a font or a width."""
    nodes = LexborHTMLParser(html).css("*:not(span)")
    return [(node.tag, node.attributes.keys() - {"class"}) for node in nodes]


@pytest.mark.parametrize("render", [as_html, from_markdown])
def test_no_text_changes_a_pages_structure(render, hostile_strings):
    plain = structure(render(everywhere("plain")))
    for text in hostile_strings:
        assert structure(render(everywhere(text))) == plain


@pytest.mark.parametrize("render", [as_html, from_markdown])
@settings(max_examples=100)
@given(awkward)
def test_text_is_shown_as_it_is(render, text):
    table = kit.Table(["a", "b"], [[text, kit.Code(text)], [text, text]], marked=[1])
    tree = LexborHTMLParser(render(page_of(kit.Paragraph(text), table)))
    shown = [node.text().strip() for node in tree.css("h2 + p, td")]
    assert shown == [printable(text).strip()] * 5


@pytest.mark.parametrize("render", [as_html, from_markdown])
@settings(max_examples=100)
@given(awkward, awkward)
def test_an_excerpt_is_shown_as_it_is(render, text, struck):
    excerpt = kit.Excerpt("label", [text, kit.Struck(struck), text])
    quote = LexborHTMLParser(render(page_of(excerpt))).css_first("blockquote")
    assert re.sub(r"[\s⟦⟧]", "", quote.text()) == "".join((text + struck + text).split())
    assert "".join("".join(n.text() for n in quote.css("del, s")).split()) == "".join(
        struck.split()
    )


def test_bars_are_drawn_to_one_scale():
    chart = kit.BarChart("t", [kit.Bar("a", [30, 10]), kit.Bar("b", [5, 15])], ["x", "y"])
    rects = LexborHTMLParser(as_html(page_of(chart))).css("rect")
    assert [(each.attributes["x"], each.attributes["width"]) for each in rects] == [
        ("0.0%", "75.0%"),
        ("75.0%", "25.0%"),
        ("0.0%", "12.5%"),
        ("12.5%", "37.5%"),
    ]
    assert "| b | 25.0% | 75.0% |" in as_markdown(page_of(chart))


def test_a_line_is_the_mean_of_its_runs_on_the_scale_of_the_labels():
    chart = kit.LineChart("t", ["a", "b"], {"x": [[4, 1], [2, 0]]})
    tree = LexborHTMLParser(as_html(page_of(chart)))
    levels = {each.text(): each.attributes["y"] for each in tree.css(".level")}
    assert levels == {"0": "100.0%", "1": "75.0%", "2": "50.0%", "3": "25.0%", "4": "0.0%"}
    assert tree.css_first("polyline").attributes["points"] == "0.0,25.0 100.0,87.5"
    assert (
        tree.css_first("polygon").attributes["points"] == "0.0,0.0 100.0,75.0 100.0,100.0 0.0,50.0"
    )
    assert "| x | 3.000 | 0.500 |" in as_markdown(page_of(chart))


@pytest.mark.parametrize("render", [as_html, as_markdown])
def test_charts_of_nothing(render):
    charts = [
        kit.BarChart("no bars", []),
        kit.BarChart("no length", [kit.Bar("a", [0])]),
        kit.BarChart("no parts", [kit.Bar("a", [0, 0])], ["x", "y"]),
        kit.Histograms("no counts", ["a"], {"en": [0]}),
        kit.LineChart("flat", ["a", "b"], {"x": [[0, 0]]}),
    ]
    shown = render(page_of(*charts))
    assert all(chart.title in shown for chart in charts)


@pytest.mark.parametrize(("lang", "glyphs"), [("", "ja"), ("en", "ja"), ("ja", "ja"), ("zh", "zh")])
def test_han_characters_are_japanese_unless_their_language_has_its_own(lang, glyphs):
    html = as_html(page_of(kit.Tokens("label", [kit.Token("骨")], lang)))
    assert LexborHTMLParser(html).css(".tokens [lang]")[-1].attributes["lang"] == glyphs
