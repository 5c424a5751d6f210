"""The rules on markup: what goes, and the story that only looks like it."""

import html
import subprocess
import sys
from unittest.mock import patch

import pyarrow as pa
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from newsmill.transforms.text.articles import clean_articles
from newsmill.transforms.text.edits import Edits
from newsmill.transforms.text.plain.field import clean_field
from newsmill.transforms.text.rules.markup import RULES, tree

LONG = "The council met again on Monday, and talked about the harbour until midnight. " * 3
SAID = "Die Brücke hält noch hundert Jahre"
MATH = "<math><msub><mi>x</mi><mn>1</mn></msub><annotation>x_{1}</annotation></math>"
JAPANESE = "図書館は来週の月曜日からお休みです。"

# The rule, a field, and its text.
CHANGED = [
    ("hidden", "<p>A<span hidden>Laden…</span></p>", "A"),
    ("hidden", "<P STYLE='color:red; DISPLAY : none'>読み込み中</P><p>本文</p>", "本文"),
    ("hidden", '<p>A<a href="x"> B<i class="sr-only"> (opens a window)</i></a></p>', "A B"),
    ("hidden", '<p><b aria-hidden="true">4/5</b><b class="visually-hidden">four</b></p>', "4/5"),
    ("hidden", '<h2><b>Marée haute</b><b aria-hidden="true">Marée haute</b></h2>', "Marée haute"),
    ("hidden", '<p><i class="material-icons" aria-hidden="true">check</i>Done</p>', "Done"),
    ("formula", "<p><math><mn>2</mn><mfrac><mn>1</mn><mn>3</mn></mfrac></math></p>", "2 1/3"),
    ("formula", "<math><msqrt><mi>a</mi><mo>&lt;</mo><mi>b</mi></msqrt></math>", "√(a<b)"),
    (
        "formula",
        f"<p>Soit <mjx-container><mjx-c>x1</mjx-c>{MATH}</mjx-container>.</p>",
        "Soit x_1.",
    ),
    (
        "formula",
        f'<p><span class="mwe-math-element"><span style="display: none;">{MATH}</span>'
        '<img class="mwe-math-fallback-image-inline" alt="{\\displaystyle x_{1}}"></span></p>',
        "x_1",
    ),
    (
        "formula",
        '<p><span class="MathJax_Preview">a2</span><span class="MathJax"><nobr>a2</nobr></span>'
        '<script type="math/tex">a^2<b</script></p>',
        "a^2<b",
    ),
    ("formula", '<p>Let <img class="latex" alt="n \\ge 2"> hold</p>', "Let n \\ge 2 hold"),
    ("emoji_image", '<p>雨<img alt="&#x2614;" src="a">だ</p>', "雨☔だ"),
    ("emoji_image", '<p>Gut <img class="emoji" alt="👩‍🚀"/></p>', "Gut 👩‍🚀"),
    (
        "shortcode",
        "[et_pb_text a=&#8221;1&#8243;]Eins.[/et_pb_text][et_pb_text]Zwei.",
        "Eins.\n\nZwei.",
    ),
    ("shortcode", '<p>[gallery ids="1,2"]</p><p>[dropcap]L[/dropcap]e port</p>', "Le port"),
    ("shortcode", "<p>[embed]https://v.example/1[/embed]</p><p>Vu.</p>", "Vu."),
    (
        "shortcode",
        '<p>[vc_custom_heading text="Die Anreise"]Per Bahn.</p>',
        "Die Anreise\nPer Bahn.",
    ),
    ("shortcode", 'Opens soon. [et_pb_row width="1" cust…', "Opens soon."),
    ("photo_credit", '<img src="a"><p class="imageCredit">Acme / Jo Doe</p><p>A</p>', "A"),
    ("photo_credit", "<figcaption>Der Hafen (Foto: dpa/Jo Muster)</figcaption>", "Der Hafen"),
    ("photo_credit", "<figcaption>朝の港。写真：山田太郎</figcaption>", "朝の港。"),
    ("photo_credit", '<figcaption>Le port. <a href="x">© AFP</a></figcaption>', "Le port."),
    ("widget", '<div class="cmp-box">Wir verwenden Cookies. <a href="x">OK</a></div>A', "A"),
    ("widget", '<div id="gdpr">当サイトはCookieを使用しています。</div><p>本文</p>', "本文"),
    ("widget", '<p>A</p><div class="share-buttons">Partager : <a href="x">Mail</a></div>', "A"),
    ("widget", '<p>A</p><div class="newsletter">Bleiben Sie dran <input name="a"></div>', "A"),
    (
        "line_numbers",
        '<pre><span class="ln">9</span>a\n<span class="ln">10</span> b</pre>',
        "a\n b",
    ),
    ("line_numbers", "<table><tr><td><pre>1\n2</pre></td><td><pre>a\nb</pre></td></table>", "a\nb"),
    ("heading_link", '<h3><a class="anchor" href="/p#a">#</a>概要</h3>', "概要"),
    ("footnote_mark", '<p>En 1912<a href="#nb1"><sup>3</sup></a>, oui</p>', "En 1912, oui"),
    ("footnote_mark", '<p>40<sup class="reference"><a href="#c">[注 1]</a></sup>両</p>', "40両"),
    ("footnote_mark", '<p>Condé(<a href="#note1">1</a>).</p>', "Condé."),
    (
        "pull_quote",
        f'<blockquote class="pull_quote">„{SAID}.“<cite>Jo</cite></blockquote><p>{SAID}!</p>',
        f"{SAID}!",
    ),
    ("heading_link", '<h2>Geschichte <a href="?action=edit">[Bearbeiten]</a></h2>', "Geschichte"),
    ("formula", '<math><mi>sin</mi><mi>x</mi></math><b aria-hidden="true">sinx</b>', "sin x"),
    ("shortcode", '<p>写真は[gallery ids="1,2"]こちら</p>', "写真はこちら"),
    ("debris", '<p><a href="x">Slides</a>&lt;object id="a">&lt;param />&lt;/object></p>', "Slides"),
    ("misread_japanese", JAPANESE.encode("cp932").decode("latin-1"), JAPANESE),
    ("misread_japanese", f"<p>{JAPANESE}</p>".encode("euc_jp").decode("cp1252"), JAPANESE),
    ("undecodable", JAPANESE.encode("cp932").decode("cp1252", "ignore"), ""),
    ("undecodable", JAPANESE.encode("euc_jp").decode("utf-8", "replace"), ""),
    ("undecodable", JAPANESE.encode().decode("cp932", "replace"), ""),
]

UNCHANGED = [
    f'<p>A</p><div style="display:none">{LONG}</div>',
    "<p>A</p>" + "".join(f"<p hidden>{n}: {LONG[:77]}</p>" for n in range(8)),
    '<p>A</p><div class="spoiler-body" hidden>The butler did it</div>',
    '<p>A</p><div role="tabpanel" hidden>Zweiter Tag</div>',
    '<button>続きを読む</button><div style="display:none">犯人は執事だった。</div><p>A</p>',
    '<p>A</p><p class="hidden md:block">B</p><p class="hidden-gems overflow-hidden">C</p>',
    "<p>A</p><div hidden>Left open<p>The story goes on.</p>",
    "<div hidden>All there is</div>",
    '<p title="a hidden door">A</p><p aria-hidden="true">Seen, though not read aloud</p>',
    '<p>A</p><script>x = "<b hidden>"</script><b>B</b>',
    '<p>Her <span class="credit">Visa Gold</span> was refused.</p>',
    '<img src="a"><p class="credit">Credit rose by a tenth in March.</p>',
    '<figure><table><tr><td class="credit">Salary</td></tr></table></figure>',
    "<figcaption>Photo: the mayor opens the new bridge</figcaption>",
    "<figcaption>写真：港に集まった人たち</figcaption>",
    '<div class="cookie-recipe">Bake the cookies for ten minutes.</div>',
    '<section id="cookie-banners"><h2>Cookie banners</h2>They say "We use cookies".</section>',
    '<div class="share-price"><a href="x">Acme</a> 4.20</div>',
    '<div class="related"><a href="x">A study</a> found the same.</div>',
    '<div class="newsletter-body">Good morning. The ferry is back.</div>',
    '<p>See line <span class="line-number">42</span> of <code>a.py</code>.</p>',
    '<div class="gutter">1</div><div>Arsenal</div><pre>1\n2\n3</pre>',
    '<h2><a class="anchor" href="#a">Link</a></h2><p>Nach <a href="#p5">§</a> 5</p>',
    '<p>See note <a href="#fn3">3</a>, 5 m<sup>2</sup>, a<sup>[1]</sup></p>',
    '<p>The 19<a href="/a#b"><sup>th</sup></a></p>',
    f'<p>Er schwieg.</p><aside class="pullquote">{SAID}</aside>',
    f"<aside>{SAID}</aside><aside>{SAID}</aside>",
    f"<p>{SAID}.</p><aside><p>{SAID}.</p><p>Der Tunnel nicht.</p></aside>",
    "He said [sic] that a[i] and [the mayor] use [INST] a [/INST], see [a b=1](url)",
    '<p>Write <code>[gallery ids="1"]</code>:</p><pre>[vc_row][/vc_row]</pre>',
    'The shortcode is:\n[gallery ids="1"]',
    'Write `[vc_row]`, or select [input type="text"] in it',
    "<p data-a=\"[box a='b']\">A</p>",
    '<p><img alt="A boat" class="emoji">A</p>',
    "‚Über‘ kostet ¥500, ¥¥¥¥¥¥¥¥ oder ¤ 3",
    f"{LONG}\nIt printed:\n���[���e�X�g",
    '<figure><blockquote>Go.</blockquote><figcaption class="source">Jo Doe</figcaption></figure>',
    '<html><link rel="stylesheet"><nav><a href="#a">One</a> of two</nav><p id="menu">Soup</p>',
    "<figcaption>Photo: Jo Doe in Berlin</figcaption>",
    "<!-- opens a comment.",
    f"<html><head><title>T</title></head><body><header><h1>T</h1></header><p>{LONG}</p>"
    '<ul><li><a href="a">One</a></li></ul><footer>By Jo</footer></body></html>',
]


def cleaned(content):
    """A content's text, and the rules that changed it."""
    result = clean_articles(
        *(pa.array([x], pa.large_string()) for x in ("", "", content)),
        RULES,
        edits=(edits := Edits()),
    )
    return result.text[0].as_py(), list(edits.counts)


@pytest.mark.parametrize(("rule", "raw", "text"), CHANGED)
def test_what_goes(rule, raw, text):
    assert cleaned(raw) == (text, [rule])


@pytest.mark.parametrize("raw", UNCHANGED)
def test_what_stays(raw):
    assert cleaned(raw)[1] == []


def test_escaped_html_is_cleaned_alike():
    assert cleaned(html.escape("<p>A<b hidden>B</b></p>")) == ("A", ["hidden"])


@pytest.mark.parametrize(
    "text",
    [
        "It ends in </s>.",
        "Es beginnt mit <s> und endet mit </s>",
        "文末に</s>を付ける",
        "Il manque un </div> ici",
        "Use <b> and </b> for bold",
    ],
)
def test_a_closing_tag_that_is_spoken_of_stays(text):
    assert clean_field(text) == text


@pytest.mark.parametrize("raw", ["Cut off.</p>", "Cut <b> off. </b>", "Cut <s>off.</s>"])
def test_other_closing_tags_go(raw):
    assert clean_field(raw) == "Cut off."


PARTS = st.sampled_from([raw for _, raw, _ in CHANGED] + UNCHANGED)
CUT_PARTS = st.builds(lambda raw, a, b: raw[a:][:b], PARTS, st.integers(0, 40), st.integers(0, 200))


@seed(1)
@given(st.lists(PARTS | CUT_PARTS, max_size=4).map("".join))
def test_a_rule_changes_only_what_has_its_cue_with_either_engine(raw):
    for rule in RULES:
        changed = rule.change(raw)
        with patch.object(tree, "_LEAST_CHARS_FOR_RE2", 0):
            assert rule.change(raw) == changed
        assert changed == raw or tree.matching(pa.array([raw]), rule.cue)[0], rule.name


@seed(1)
@given(st.lists(st.sampled_from([raw for _, raw, _ in CHANGED if raw[0] == "<"]), max_size=5))
def test_the_story_between_furniture_stays(parts):
    text, _ = cleaned("".join(f"{part}<p>Ferry {n} left.</p>" for n, part in enumerate(parts)))
    assert all(f"Ferry {n} left." in text for n in range(len(parts)))


def page(story):
    return (
        '<!DOCTYPE html><html><body><div id="menu"><a href="/">Home</a> <a href="/s">Art</a></div>'
        f'<article>{story}</article><footer><a href="/i">Imprint</a></footer></body></html>'
    )


def test_a_page_gives_its_main_text_every_time():
    story = (
        f"<p>{LONG}</p><p>Soit {MATH}, 10<sup>6</sup> &lt;b&gt;<b hidden>ERR</b> {LONG}</p>"
        "<p><ruby>港<rt>みなと</rt></ruby>の朝市が五年ぶりに開かれた。</p><pre>if a:\n    b</pre>"
    )
    lines = [LONG.strip(), f"Soit x_1, 10^6 <b> {LONG.strip()}", "港の朝市が五年ぶりに開かれた。"]
    expected = "\n".join([*lines, "if a:\n    b"]), ["main_text"]
    assert [cleaned(page(story)) for _ in range(4)] == [expected] * 4


def test_a_short_story_keeps_its_lines_and_loses_the_site():
    site = (
        '<html><div class="header"><a href="/">政治</a></div><div id="main">{}</div><div>広告</div>'
    )
    story = "<p>港の朝市が五年ぶりに開かれた。</p><p>来月も開く。</p>"
    assert cleaned(site.format(story))[0] == "港の朝市が五年ぶりに開かれた。\n来月も開く。"


@pytest.mark.parametrize("filler", ["<div>" * 300, "<font>" * 3000, "<br>" * 30_000, "\x00\x0b"])
def test_a_page_that_is_too_much_for_the_library_loses_no_text(filler):
    assert "The end." in cleaned(page(f"<p>{LONG * 2}</p>{filler}<p>The end.</p>"))[0]


def test_a_page_in_which_the_library_finds_nothing_keeps_its_text():
    with patch("trafilatura.extract", return_value=None):
        assert "Closed." in cleaned(page("Closed."))[0]


def test_fragments_do_not_load_the_library():
    code = (
        "import sys; from newsmill.transforms.text.articles import clean_article;"
        "clean_article('', '', '<html><body><p>A</p>'); sys.exit('trafilatura' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
