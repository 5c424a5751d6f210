import json
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.corpus.keys.lines import line_key
from newsmill.transforms.stages.furniture.strip import without_furniture
from support import here, prose, query, run_here, story, write_jsonl

STAMP = "Subscribe to our newsletter for more."
PLACEHOLDER = "記事の概要は提供されていません"


def stripped(title, text, *stamps):
    return without_furniture(title, text, 7, {line_key(line, 7) for line in stamps})[0]


def test_titles_headings_and_code_are_spared():
    assert stripped(STAMP, f"{STAMP}\nText.\n{STAMP}", STAMP) == f"{STAMP}\nText."
    assert stripped("T", "T\nWhy it matters\nText.\nShare", "Why it matters", "Share") == (
        "T\nWhy it matters\nText."
    )
    assert stripped("T", "T\nf() {\n  return 0;\n}", "  return 0;", "}").endswith("0;\n}")
    assert stripped("雪", f"雪\n{PLACEHOLDER}\n\n本文。", PLACEHOLDER) == "雪\n\n本文。"


def test_one_long_story_under_many_titles_is_no_stamp():
    text = f"A title\n{prose(1, 900)}"
    assert stripped("A title", text, prose(1, 900)) == text


@given(st.lists(st.sampled_from(["Text.", "More text.", STAMP, "Heading", ""])), st.booleans())
def test_only_stamps_go(lines, titled):
    text = "\n".join(lines).strip("\n")
    left = stripped("T" * titled, text, STAMP, "Heading").split("\n")
    assert [line for line in left if "ext." in line] == [line for line in lines if "ext." in line]


def stamped(feed, count, line, first=0):
    return [
        story(f"{feed}-{n}", feed=feed, content=f"{prose((feed, n))}\n{line}")
        for n in range(first, first + count)
    ]


@pytest.mark.slow
def test_lines_are_counted_by_feed_over_distinct_stories(build, tmp_path):
    rows = [
        *stamped("daily", 12, f"はじめに\n{{}}\n{STAMP}"),
        story("only", feed="daily", title=None, content=STAMP),
        *stamped("small", 9, STAMP),
        *stamped("large", 10, STAMP),
        *(story(f"plain-{n}", feed="large") for n in range(200)),
        *(row | {"link": "//live.example/"} for row in stamped("ticker", 12, "The mayor spoke.")),
        *(row | {"title": "One story"} for row in stamped("wire", 12, "The mayor left.")),
        *(row for feed in "abc" for row in stamped(feed, 10, PLACEHOLDER)),
        *stamped("rare", 1, PLACEHOLDER),
    ]
    rows = [row | {"content": row["content"].replace("{}", prose(row["id"], 50))} for row in rows]
    source = write_jsonl(tmp_path / "a.jsonl", rows)
    out, _ = build(source)
    assert query(out, "SELECT feed, line, stories FROM boilerplate ORDER BY feed") == [
        *((feed, PLACEHOLDER, 10) for feed in "abc"),
        ("daily", STAMP, 13),
        ("rare", PLACEHOLDER, None),
    ]
    holding = (
        "SELECT feed, count(*) FROM documents WHERE contains(text, '{}') GROUP BY 1 ORDER BY 1"
    )
    assert query(out, holding.format(STAMP)) == [("large", 10), ("small", 9)]
    assert query(out, holding.format("はじめに")) == [("daily", 12)]
    assert query(out, holding.format(PLACEHOLDER)) == []
    assert query(out, "SELECT id, reason, detail FROM dropped") == [
        ("only", "empty", "nothing but boilerplate")
    ]
    stats = json.loads(here("stats", out, "cleaning", "--format", "json").stdout)
    removed = {row["feed"]: row["boilerplate_chars"] for row in stats}
    assert removed["daily"] == 13 * len(STAMP) + 12 and removed["large"] == 0

    out, _ = build(source, "--set", "boilerplate.remove=false")
    assert query(out, "FROM boilerplate") == []
    assert ("daily", 13) in query(out, holding.format(STAMP))


@pytest.mark.slow
def test_a_text_without_furniture_is_not_stored_again(model_file, tmp_path):
    plain = [story(f"plain-{n}", feed="daily") for n in range(5)]
    source = write_jsonl(tmp_path / "in.jsonl", [*stamped("daily", 12, STAMP), *plain])
    with patch("newsmill.flows.stages.publish", side_effect=SystemExit(9)):
        run_here(source, "--out", tmp_path / "out", "--tokenizer", model_file, status=9)
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    stored = b"".join(path.read_bytes() for path in files if "staged" not in path.parts)
    assert [stored.count(row["content"].encode()) for row in plain] == [1] * 5
