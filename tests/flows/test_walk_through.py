"""The walk-through of docs/choosing.md, on the first rows of each file of real articles."""

import json
import re
import shlex

import pytest

from support import CHECKOUT, SHARED, first_rows, here, query, run_here, story, write_jsonl

pytestmark = pytest.mark.slow


def test_the_walk_through(shared_articles, model_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = sorted([*shared_articles.glob("*.zst"), *(SHARED / "crawled").glob("*.zst")])
    rows = [row for file in files for row in first_rows(file, 100_000)]
    run_here(write_jsonl(tmp_path / "a.jsonl", rows), "--out", "corpus", "--tokenizer", model_file)

    report = (tmp_path / "corpus/report.md").read_text()
    (worst,) = re.findall(r"first one out: `newsmill remove DIR --where \"feed = '(.*)'\"`", report)
    [(link, title, text)] = query(
        "corpus",
        f"SELECT link, title, text FROM documents WHERE feed <> '{worst}' AND link NOT NULL "
        "AND lang = 'en' AND n_chars > 2000 ORDER BY doc_id LIMIT 1",
    )
    night = [story("new"), story("again", feed=worst), story("copy", title=title, content=text)]
    write_jsonl(tmp_path / "tonight.jsonl", night)
    [(of_worst, short)] = query(
        "corpus",
        f"SELECT count(*) FILTER (feed = '{worst}'), "
        f"count(*) FILTER (feed IS DISTINCT FROM '{worst}' AND n_chars < 200) FROM documents",
    )

    page = (CHECKOUT / "docs/choosing.md").read_text().split("\n## ")[1]
    page = page.replace("teasers.example", worst).replace("https://news.example/7", link)
    names, printed = {}, []
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "python":
            exec(code, names)
        for _, command, *arguments in map(shlex.split, code.splitlines() * (language == "sh")):
            done = run_here(*arguments) if command == "run" else here(command, *arguments)
            printed.append(done.stdout)

    removal, preview, _, _, diff = printed
    assert f"Takes {of_worst:,} documents" in removal
    assert f"Dropped as filtered (short): about {short:,} " in preview
    assert names["batch"].inputs.shape == (8, 1024)
    assert "Purged, from the older version too: removal 3" in diff
    assert re.search(r"removal 2 .*: 1, such as https://news.example/again", diff)
    assert re.search(r"removal 3 .*: 1, such as https://news.example/copy", diff)
    changes = json.loads(here("diff", "corpus@1", "corpus", "--format", "json").stdout)
    assert [row["id"] for row in changes if row["change"] != "gone"] == ["new"]
    assert [row["feed"] for row in changes if row["change"] == "gone"] == [worst] * of_worst
