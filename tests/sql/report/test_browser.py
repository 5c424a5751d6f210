import shutil

import pytest

from newsmill.sql.report.contents import report_page
from newsmill.sql.report.html import as_html

pytestmark = pytest.mark.slow

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# The lowest contrast of any text with what lies behind it, as WCAG defines it.
LOWEST_CONTRAST = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const luminance = (layers) => {
    for (const colour of layers) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
      .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node) =>
    node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : [];
  const hasText = (node) => [...node.childNodes].some((child) => child.data?.trim());
  const nodes = [...document.querySelectorAll("body *:not(title)")].filter(hasText);
  return Math.min(...nodes.map((node) => {
    const style = getComputedStyle(node);
    const back = luminance(node.matches(".stacked text")
      ? [getComputedStyle(node.previousElementSibling).fill] : behind(node));
    const front = luminance([node.matches("text") ? style.fill : style.color]);
    return Math.max(front / back, back / front);
  }));
}"""

HAN_OUTSIDE_JAPANESE = """() => [...document.querySelectorAll("body *:not(:lang(ja))")]
  .flatMap((node) => [...node.childNodes].map((child) => child.data ?? ""))
  .filter((text) => /[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}]/u.test(text))"""


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page from a file. It may ask for nothing else, and the browser may not complain."""
    tab, file = browser.new_page(offline=True), tmp_path / "report.html"
    requests, complaints = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("console", lambda message: complaints.append(message.text))

    def opened(page):
        file.write_text(as_html(page), "utf-8")
        tab.goto(file.as_uri())
        return tab

    yield opened
    tab.close()
    assert (requests, complaints) == ([file.as_uri()], [])


def fits(tab, width):
    tab.set_viewport_size({"width": width, "height": 800})
    return tab.evaluate("document.documentElement.scrollWidth") <= width


def test_the_demos_report(visit, page):
    tab = visit(page)
    assert tab.locator(".answer").first.bounding_box()["y"] < 400
    assert tab.locator("#examples :lang(ja)").count() > 10
    assert tab.evaluate(HAN_OUTSIDE_JAPANESE) == []

    backgrounds = set()
    for scheme in ("light", "dark"):
        tab.emulate_media(color_scheme=scheme)
        assert tab.evaluate(LOWEST_CONTRAST) >= 4.5
        backgrounds.add(tab.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2

    for width in (1280, 320):
        assert fits(tab, width)
        assert tab.locator("#funnel rect").first.bounding_box()["width"] > width / 4

    tab.get_by_role("link", name="Document lengths").click()
    assert abs(tab.locator("#document-lengths").bounding_box()["y"]) < 100


def test_articles_and_feed_names_stay_text(visit, hostile_corpus, hostile_strings):
    tab = visit(report_page(str(hostile_corpus)))
    assert tab.locator("script, img, iframe, main a").count() == 0
    assert tab.title() == "Corpus and tokenizer report"
    assert all(name in tab.locator("#tokens").inner_text() for name in hostile_strings[:3])
    assert "script" in tab.locator("#examples .tokens p").first.text_content()
    assert tab.evaluate(HAN_OUTSIDE_JAPANESE) == []
    assert fits(tab, 320)
