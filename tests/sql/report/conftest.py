import shutil

import pytest

from newsmill.sql.report.contents import report_page
from support import run_here, write_jsonl

HOSTILE = [
    "<script>document.title = 1</script>",
    '"><img src=x onerror="document.title = 1">',
    "</style></title></svg><!-- {{ 7 * 7 }}",
    "[link](javascript:1) ![i](x.png) | **b** `c`",
    "\u202eturned \x1b[31m\n# heading",
    "長" * 300,
]


@pytest.fixture(scope="session")
def hostile_strings():
    return HOSTILE


@pytest.fixture(scope="session")
def page(corpus):
    return report_page(str(corpus))


@pytest.fixture
def copy(corpus, tmp_path):
    """A demo corpus that a test may change."""
    return shutil.copytree(corpus, tmp_path / "copy")


@pytest.fixture(scope="session")
def hostile_corpus(tmp_path_factory, model_file):
    """One language, a given tokenizer and no val articles, with markup in feed names and text."""
    folder = tmp_path_factory.mktemp("hostile")
    # Escaped code in an HTML field is kept as text.
    content = "<p>{} 直角の骨 &lt;script src=x&gt; [a](b) <b>{}</b></p>"
    # The first three feeds are the largest.
    words = [letter * 30 for letter in "𠮷鬱龠"] + list("雪国川")
    rows = [
        {"lang": "ja", "split": "train", "feed": feed, "content": content.format(n, word)}
        for n, (feed, word) in enumerate(zip(HOSTILE, words, strict=True))
    ]
    source = write_jsonl(folder / "rows.jsonl", rows)
    options = ("--workers", 1, "--tokenizer", model_file)
    run_here(source, "--out", folder / "corpus", *options)
    return folder / "corpus"
