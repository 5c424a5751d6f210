"""Furniture in whole runs: by feed and site, over nights, and as the user sees it."""

import json
from unittest.mock import patch

import pytest

from support import here, prose, query, run_here, story, write_jsonl

STAMP = "The Harbour Post has been printed in the old town since the flood."
PLACEHOLDER = "記事の概要は提供されていません"
HOLDING = "SELECT feed, count(*) FROM documents WHERE contains(text, '{}') GROUP BY 1 ORDER BY 1"


def stamped(feed, count, line, first=0, site=None):
    return [
        story(
            f"{feed}-{n}",
            feed=feed,
            link=f"https://{feed}.{site or feed}.example/{n}",
            content=f"{prose((feed, n))} {line}",
        )
        for n in range(first, first + count)
    ]


@pytest.mark.slow
def test_furniture_is_counted_by_feed_and_site_over_distinct_stories(build, tmp_path):
    rows = [
        *stamped("daily", 12, STAMP),
        story("only", feed="daily", title=None, content=STAMP),
        *stamped("sibling", 2, STAMP, site="daily"),
        *(row for feed in ("north", "south") for row in stamped(feed, 6, STAMP, site="pair")),
        *stamped("small", 9, STAMP),
        *stamped("large", 10, STAMP),
        *stamped("large", 200, "", first=10),
        *(row | {"link": "//live.example/"} for row in stamped("ticker", 12, "The mayor spoke.")),
        *(row | {"title": "One story"} for row in stamped("wire", 12, "The mayor left.")),
        *(row for feed in "abc" for row in stamped(feed, 10, PLACEHOLDER)),
        *stamped("rare", 1, PLACEHOLDER),
    ]
    source = write_jsonl(tmp_path / "a.jsonl", rows)
    out, _ = build(source)
    assert query(out, "SELECT site, line, stories FROM boilerplate ORDER BY line DESC, site") == [
        *((f"{feed}.example", PLACEHOLDER, 10) for feed in "abc"),
        ("daily.example", STAMP, 13),
        ("pair.example", STAMP, 12),
    ]
    assert query(out, HOLDING.format(STAMP)) == [("large", 10), ("small", 9)]
    assert query(out, HOLDING.format("The mayor")) == [("ticker", 12), ("wire", 12)]
    assert query(out, HOLDING.format(PLACEHOLDER)) == []
    assert query(out, "SELECT id, reason, detail FROM dropped") == [
        ("only", "empty", "nothing but boilerplate")
    ]
    stats = json.loads(here("stats", out, "cleaning", "--format", "json").stdout)
    removed = {row["feed"]: row["boilerplate_chars"] for row in stats}
    assert removed["daily"] == 13 * len(STAMP) + 12 and removed["large"] == 0
    assert STAMP in here("stats", out, "boilerplate", "--format", "csv").stdout
    assert f"  lost           boilerplate: {STAMP}" in here("explain", out, "sibling-1").stdout

    for setting in ("boilerplate.remove=false", 'boilerplate.keep=["old town", "概要"]'):
        out, _ = build(source, "--set", setting)
        assert query(out, "FROM boilerplate") == []
        assert ("daily", 13) in query(out, HOLDING.format(STAMP))


@pytest.mark.slow
def test_a_few_articles_a_night_are_enough_and_come_before_duplicates(model_file, tmp_path):
    wall = " ".join(f"Offer {word} comes with your subscription." for word in prose(1, 300).split())
    out = tmp_path / "out"
    for night in range(3):
        rows = stamped("daily", 5, wall, first=5 * night)
        rows = [row | {"title": f"{row['title']} | Daily"} for row in rows]
        # Alone, these would be near duplicates of each other.
        rows += [row | {"content": wall} for row in stamped("daily", 2 * night, "", 50 * night)]
        source = write_jsonl(tmp_path / f"{night}.jsonl", rows)
        run_here(source, "--out", out, "--tokenizer", model_file)
    assert query(out, "FROM dropped") == []
    assert query(
        out,
        "SELECT run, count(*) FILTER ('Offer' IN text), count(*) FILTER ('Daily' IN title), "
        "count(*) FROM documents GROUP BY run ORDER BY run",
    ) == [(1, 5, 5, 5), (2, 0, 0, 7), (3, 0, 0, 9)]
    assert query(out, "SELECT DISTINCT run FROM boilerplate") == [(2,)]
    here("verify", out)


@pytest.mark.slow
def test_a_large_corpus_fills_samples_with_recent_stories_and_each_feeds_last(build, tmp_path):
    def dated(rows, year):
        return [row | {"published": year and f"{year}-01-01"} for row in rows]

    def feed(name, year, *, stamped_last):
        return [
            *dated(stamped(name, 9, STAMP), year + (1 if stamped_last else -1)),
            *dated(stamped(name, 20, "", first=9), year),
        ]

    rows = [
        *feed("recent", 2020, stamped_last=False),
        *feed("rare", 2010, stamped_last=True),
        *feed("stale", 2000, stamped_last=False),
        *dated(stamped("undated", 1, ""), None),
    ]
    out, _ = build(write_jsonl(tmp_path / "a.jsonl", rows))
    night = [row for name in ("recent", "rare", "stale") for row in stamped(name, 1, STAMP, 50)]
    with patch("newsmill.transforms.stages.furniture.sample._RECENT", 21):
        run_here(write_jsonl(tmp_path / "b.jsonl", night), "--out", out)
    assert query(out, "SELECT feed, stories, feed_stories FROM boilerplate ORDER BY feed") == [
        ("rare", 10, 21),
        ("recent", 10, 30),
    ]


@pytest.mark.slow
def test_a_large_feed_is_sampled_in_each_period(build, tmp_path):
    rows = stamped("daily", 760, "") + stamped("daily", 40, STAMP, first=760)
    rows = [row | {"published": f"{2000 + n // 40}-01-01"} for n, row in enumerate(rows)]
    with patch("newsmill.transforms.stages.furniture.sample._PERIOD", 0.1):
        out, _ = build(write_jsonl(tmp_path / "a.jsonl", rows), "--set=boilerplate.min_share=0.2")
    assert query(out, HOLDING.format(STAMP)) == []


@pytest.mark.slow
def test_a_text_without_furniture_is_not_stored_again(model_file, tmp_path):
    plain = [story(f"plain-{n}", feed="daily") for n in range(5)]
    source = write_jsonl(tmp_path / "in.jsonl", [*stamped("daily", 12, STAMP), *plain])
    with patch("newsmill.flows.stages.publish", side_effect=SystemExit(9)):
        run_here(source, "--out", tmp_path / "out", "--tokenizer", model_file, status=9)
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    stored = b"".join(path.read_bytes() for path in files if "staged" not in path.parts)
    assert [stored.count(row["content"].encode()) for row in plain] == [1] * 5
