"""Whether cleaning takes linear time on fields that are built to be slow.

python benchmarks/hostile_text.py [--chars 5000000] [NAME]...

Each input is cleaned and folded at a fifth of the size and in full. Linear time makes the second
5 times as long, and quadratic time 25 times. The exit status is 1 if any grows more than 12 times.
"""

import argparse
import gc
import sys
import time
from collections.abc import Callable

from newsmill.transforms.text.articles import clean_article
from newsmill.transforms.text.fold import fold

Fields = tuple[str, str, str]

MOST_GROWTH = 12
TOO_QUICK_TO_JUDGE = 0.25
# 100,000 nested tags at the full 5 million characters.
CHARS_FOR_A_NESTED_TAG = 50

RUNS = [
    *"a<>&;. \n\t\r\"'=-…。！あ《｜※\\\x00\xa0\u200d\u0301\uff9e\u0f73Ã\ufffd",
    *("\u0301\u0316", "Ã©", "&amp;", "&#", "&lt;", "<a ", '<a b="', "<!--", "<script>", "<br>"),
    *("［＃", "字《じ》", "\\u201ca", "Read more\n", "The post ", "a window.a = new A({"),
    *("fin.Le ", '"a.“Le', "Click here. ", "Photo: A ", "(a/AP) ", "We use cookies. ", "© "),
    *("Related\n", "Follow A ", "A B contributed to this ", "Updated 1", "投稿は最初に登場"),
    *(
        "Advertisement\n",
        "Photo: a/",
        "Ann Lee is a writer for ",
        "A long line that is said again. ",
    ),
    *(
        "[vc_row]",
        "[a ",
        '[box a="',
        "[box]a[/box]",
        "`[vc_row]",
        "‚ ‚¢‚¤",
        "¤¢",
        "\n<!--",
        " </s>",
    ),
    *("<b hidden>a</b>", '<b aria-hidden="true">abcd</b>', "<b hidden ", "class=", '<img alt="❤">'),
    *("<aside>The same few words again</aside>", '<img><b class="credit">A</b>', "<sup>[1]</sup>"),
    *("<math><mn>1</mn></math>", '<script type="math/tex">', "<figcaption>© A</figcaption>"),
    *('<td class="gutter">1</td>', '<h2><a href="#a">¶</a></h2>', "</a>&lt;object a>"),
]
NESTED = ["div", "b", "code", "ul><li", "table><tr><td", "ruby><rt", "svg", "x-y", "a href='a'"]
NESTED += ["div hidden", "div class='cookie'", "nav", "aside", "math><msqrt", "sup", "figcaption"]
NESTED += ["b class='credit'", "span class='katex'", "div class='gutter'"]
# What fills a whole page, which goes through the main-text library up to a size.
IN_A_PAGE = [
    "<p>Ferry number {} left the harbour, and came back.</p>",
    "<div>Ferry number {} left the harbour, and came back.</div>",
    '<li><a href="/{}">Ferry</a></li>',
    "<table><tr><td>{}</td></tr></table>",
    "<b>{}</b> and ",
    "{}<br>",
    "Ferry {} left. ",
]


def run_of(unit: str) -> Callable[[int], Fields]:
    """As the title, as plain text and as HTML, a third each."""

    def fields(chars: int) -> Fields:
        run = unit * (chars // 3 // len(unit))
        return f"t{run}", f"d{run}.", f"<p>c{run}</p>"

    return fields


def nested(tags: str) -> Callable[[int], Fields]:
    closing = "".join(f"</{tag.split()[0]}>" for tag in reversed(tags.split("><")))

    def fields(chars: int) -> Fields:
        depth = chars // CHARS_FOR_A_NESTED_TAG
        return "Title", "", f"<p>{f'<{tags}>a' * depth}{closing * depth}"

    return fields


def sentences(chars: int, form: str) -> str:
    return "".join(form.format(number) for number in range(chars // len(form.format(10**5))))


def page(form: str) -> Callable[[int], Fields]:
    return lambda n: (
        "Title",
        "",
        f"<html><body><nav><a href=/>A</a></nav><main>{sentences(n, form)}</main>",
    )


INPUTS: dict[str, Callable[[int], Fields]] = {
    "prose": lambda n: ("Title", "", sentences(n, "Ferry number {} left the harbour. ")),
    "Japanese prose": lambda n: ("題", "", sentences(n, "第{}便は定刻に港を出た。")),
    "paragraphs": lambda n: ("Title", "", sentences(n, "<p>Ferry <b>{}</b> left &amp; sank.</p>")),
    "two unlike fields": lambda n: (
        "Title",
        sentences(n, "Ferry number {} left the harbour. "),
        sentences(n, "Ferry number {} left the islands. "),
    ),
    "two fields nearly alike": lambda n: (
        "Title",
        "One. " + sentences(n, "Ferry number {} left the harbour. "),
        "Two. " + sentences(n, "Ferry number {} left the harbour. "),
    ),
    "stripped markup": lambda n: ("Title", "", sentences(n, 'pa href="x"codeeacute;{}/a./p\n')),
    **{f"run of {unit!a}": run_of(unit) for unit in RUNS},
    **{f"nested <{tags}>": nested(tags) for tags in NESTED},
    **{f"page of {form[:22]}": page(form) for form in IN_A_PAGE},
}


def cpu_seconds(fields: Fields) -> float:
    gc.collect()
    start = time.process_time()
    fold(clean_article(*fields))
    return time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chars", type=int, default=5_000_000)
    parser.add_argument("names", nargs="*", help="only inputs with one of these in their name")
    arguments = parser.parse_args()
    failed = False
    print(f"{'input':36}{'a fifth':>9}{'in full':>9}{'growth':>8}")
    for name, build in INPUTS.items():
        if arguments.names and not any(part in name for part in arguments.names):
            continue
        small, full = (cpu_seconds(build(arguments.chars // share)) for share in (5, 1))
        growth = full / max(small, 1e-6)
        too_steep = growth > MOST_GROWTH and full > TOO_QUICK_TO_JUDGE
        failed |= too_steep
        verdict = "  not linear" if too_steep else ""
        print(f"{name:36}{small:8.2f}s{full:8.2f}s{growth:8.1f}{verdict}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
