import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.text.plain.field import clean_field

WORDS = st.text("abcXYZäßé日本語かなカナ0123.,!?「」'\"", min_size=1, max_size=8)
LINES = st.lists(WORDS, min_size=1, max_size=6).map(" ".join)
DIRT = st.sampled_from(
    [*"<>&;=\"'/ \n\x00", "<p>", "</p>", "<a href=", "<!--", "-->", "<pre>", "<script>", "<svg>",
     "</svg>", "<td>", "&amp;", "&#", "&#xD800;", "&lt;", "<![CDATA[", "Ã©",
     "<a class='more-link'>"]
)  # fmt: skip


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("<p>one\ntwo</p><ul><li>a<li>b</ul>", "one two\na\nb"),
        ("First <b>line</b>\n\nSecond line", "First line\n\nSecond line"),
        ("<td>a</td><td>b</td>", "a b"),
        ("<p>Code:</p><pre>if a:\n    b &amp;lt; c</pre>", "Code:\nif a:\n    b &lt; c"),
        ("<p>It&amp;#8217;s here</p>", "It’s here"),
        ("Why <script> blocks rendering", "Why <script> blocks rendering"),
        ("<p>Use List<String> here</p>", "Use List<String> here"),
        ('<iframe src="v"/><p>After</p>', "After"),
        ('<iframe src="v">Fallback</iframe><p>After</p>', "After"),
        ('<p><a href="x>Left open</a> and <a href="y">closed</a></p>', "Left open and closed"),
        ('<p><a href="x"<img src="y"></a>Text</p>', "Text"),
        ('<img alt="a > b" src="x">Text', "Text"),
        ("<p>Word<o:p></o:p></p><x-note>Custom</x-note>", "Word\nCustom"),
        ("<p>101<sub>2</sub> of H<sub>2</sub>O</p>", "101_2 of H2O"),
        ("<p>Cut off</st", "Cut off"),
        ('<p>A</p><!--<img src="a.jpg" /--><p>B</p>', "A\nB"),
        ("<p>The <script> tag.</p><p>And <!-- too.</p>", "The <script> tag.\nAnd <!-- too."),
        ("<p>Text</p><script>var cut = a<b", "Text"),
        ('<script src="a"/><p>Text</p>', "Text"),
        ('<video src="a"><p>Text</p><video src="b"></video><p>end</p>', "Text\nend"),
        ('<p>Teaser <a class="more-link" href="x"/>Rest.</p>', "Teaser Rest."),
        ('<p>If i<a && j>b.</p><hr noshade><a href="x">y</a>', "If i<a && j>b.\ny"),
        ("For all i<a n=5 holds, and more", "For all i<a n=5 holds, and more"),
        (
            "<p>10<sup>30</sup> on the 3<sup>rd</sup>, 10<sup><b>-2</b></sup></p>",
            "10^30 on the 3rd, 10^-2",
        ),
        ('&lt;p&gt;First&lt;/p&gt;<img src="pixel"/>', "First"),
        ("<p>&#55357;&#56832; &#xD83D;&#xDE00;</p>", "😀 😀"),
        ("\x1b[32mgreen\x1b[0m", "green"),
        ("A wrapped <b>line</b> of\nprose.\nNext.", "A wrapped line of prose.\nNext."),
        ("<table><tr><td>a<td>b<tr><td>c</table>", "a b\nc"),
        ("<p><ruby>港<rt>みなと<rb>町<rt>まち</ruby>へ</p>", "港町へ"),
        ("A screen of 14&#82 […]", "A screen of 14 […]"),
        ("Made by AT&T", "Made by AT&T"),
        (r"<p>\u201cIt\u2019s open \ud83d\ude00\ud83d\u201d</p>", "“It’s open 😀”"),
        (r"<p><code>\u201cquoted\u201d</code></p>", r"\u201cquoted\u201d"),
        (
            'p class="a"Un a href="/x"eacute;teacute;/a strongsec/strong./pp id="b"Le camp; fin/p',
            "Un été sec.\nLe camp; fin",
        ),
        ('Link it with a href="/page" and/or /p', 'Link it with a href="/page" and/or /p'),
        ('He left. window.p = new Player("a", {id: 7, "mute": true', "He left."),
        (
            'Run:\nwindow.p = new Player("a", {id: 7});',
            'Run:\nwindow.p = new Player("a", {id: 7});',
        ),
        ("港《みなと》の｜朝市場《いちば》で魚《さかな》を《特売》", "港の朝市場で魚を《特売》"),
        ("速報《まとめ》と《独自》", "速報《まとめ》と《独自》"),
        (
            f"{'-' * 30}\n【テキスト中に現れる記号について】\n《》：ルビ\n{'-' * 30}\n"
            "Port《ポート》［＃「※［＃「木＋某」、1-2］」に傍点］※［＃「口＋世」、U+546D］※［＃不明］",
            "Port呭※",
        ),
        ("<![CDATA[Plain]]>", "Plain"),
        ("掃除×“深海探索”ホラー", "掃除×“深海探索”ホラー"),
        ("« Un café\xa0» à l’été", "« Un café » à l’été"),
        ("می\u200cخواهم a\u200db", "می\u200cخواهم ab"),
    ],
)
def test_examples(raw, clean):
    assert clean_field(raw) == clean


@given(st.lists(DIRT | st.text(max_size=4), max_size=30).map("".join))
def test_anything_gives_storable_text(raw):
    assert b"\x00" not in clean_field(raw).encode()


@given(st.lists(LINES, min_size=1, max_size=4))
def test_text_is_the_same_as_plain_text_as_html_and_as_escaped_html(lines):
    text = "\n".join(lines)
    markup = "".join(f"<p class='x'>{html.escape(line)}</p>" for line in lines)
    assert clean_field(text) == clean_field(markup) == clean_field(html.escape(markup)) == text


@given(
    st.lists(LINES, min_size=1, max_size=3), st.sampled_from(["\n", "\n\n", " < ", " & ", "《話》"])
)
def test_text_without_markup_or_dirt_passes_unchanged(lines, between):
    assert clean_field(between.join(lines)) == between.join(lines)


BLOCKS = st.recursive(
    st.sampled_from(["a", "B\nC", " ", "&amp;", "&#x41;", "<br>"]),
    lambda inner: st.builds(
        "<{0}>{1}</{0}>".format,
        st.sampled_from(["div", "blockquote", "ul"]),
        st.lists(inner, max_size=4).map("".join),
    ),
)


@given(BLOCKS)
def test_prose_reads_the_same_with_and_without_the_parser(markup):
    assert clean_field(f"{markup}<p></p>") == clean_field(f"{markup}<p><code></code></p>")


@pytest.mark.parametrize("tag", ["div", "b", "code"])
def test_deep_nesting_loses_no_text(tag):
    text = clean_field(f"<{tag}>a" * 9000 + f"</{tag}>b" * 9000)
    assert text.replace("\n", "") == "a" * 9000 + "b" * 9000
