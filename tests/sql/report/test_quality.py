"""The sections that say whether a corpus is fit to train on."""

import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from made_up_corpus import MadeUpCorpus
from newsmill.sql.report import page as kit
from newsmill.sql.report.contents import report_page
from newsmill.sql.report.sections.stripped import with_struck
from newsmill.transforms.corpus.documents import sample_documents
from support import here, prose, query, story, write_jsonl


def blocks(page, title, kind):
    (section,) = (each for each in page.sections if each.title == title)
    return [block for block in section.blocks if isinstance(block, kind)]


def test_it_opens_with_selections_whose_figures_sql_confirms(page, corpus):
    assert page.sections[0].title == "Can I train on this?"
    (table,) = blocks(page, "Can I train on this?", kit.Table)
    assert len(table.rows) > 4
    for (where,), _, *figures in table.rows:
        sql = f"SELECT count(*), sum(n_tokens) FROM documents WHERE split = 'train' AND {where}"
        assert figures[:2] == [f"{count or 0:,}" for count in query(corpus, sql)[0]]


def test_each_distribution_has_every_document(page, corpus):
    documents = dict(query(corpus, "SELECT lang, count(*) FROM documents GROUP BY lang"))
    charts = blocks(page, "Signals", kit.Histograms)
    assert len(charts) == 9
    for chart in charts:
        assert {lang: sum(counts) for lang, counts in chart.counts.items()} == documents


def test_the_quantiles_of_stats_are_exact(corpus):
    rows = json.loads(here("stats", corpus, "signals", "--format", "json").stdout)
    found = [(r["lang"], r["median"], r["p90"]) for r in rows if r["signal"] == "letter_share"]
    quantiles = "quantile_disc(letter_share, 0.5), quantile_disc(letter_share, 0.9)"
    assert found == query(corpus, f"SELECT lang, {quantiles} FROM documents GROUP BY 1 ORDER BY 1")


def test_it_shows_whole_documents_each_kind_of_drop_and_lost_text(page, corpus):
    shown = {each.text for each in blocks(page, "Random documents", kit.Excerpt)}
    assert len(shown) == 12 and shown < {t for (t,) in query(corpus, "SELECT text FROM documents")}
    reasons = {each.text.split(":")[0] for each in blocks(page, "Drops", kit.Heading)}
    assert reasons == {reason for (reason,) in query(corpus, "SELECT reason FROM dropped")}
    for excerpt in blocks(page, "What was stripped", kit.Excerpt):
        assert any(isinstance(part, kit.Struck) for part in excerpt.text)


@pytest.mark.slow
def test_the_worst_feed_comes_first_with_a_command_that_a_shell_takes(build, tmp_path):
    name = 'it\'s "$HOME" `a`! \\'
    rows = [story(n, feed=name, content=f"{prose(n)[:-1]} […]") for n in range(6)]
    rows += [story("good", feed="good", title="Ferry", content="The island ferry sails again.")]
    rows += [story(n, feed="walled", title="403 Forbidden", content="") for n in range(9, 12)]
    out, _ = build(write_jsonl(tmp_path / "a.jsonl", [row | {"split": "train"} for row in rows]))
    page = report_page(str(out))
    assert page.sections[0].blocks[0].answer == "Not as it is"
    (table,) = blocks(page, "Feeds that need a look", kit.Table)
    assert [(row[0], row[2].split(";")[0]) for row in table.rows] == [
        (name, "100% are cut off"),
        ("walled", "100% of its rows are unreadable or filtered"),
    ]
    command = blocks(page, "Feeds that need a look", kit.Paragraph)[0].text[1]
    where = subprocess.check_output(f"printf %s {command.split('--where ')[1]}", shell=True)
    assert query(out, f"SELECT count(*) FROM documents WHERE {where.decode()}") == [(6,)]


@given(st.lists(st.tuples(st.sampled_from(["a ", "bb ", "\n", "雪", "<p>"]), st.booleans())))
def test_striking_loses_no_text_and_leaves_none_that_went(pieces):
    before, after = ("".join(p for p, stays in pieces if stays or every) for every in (True, False))
    parts = with_struck(before, after)
    assert "".join(parts) == before
    left = iter(after)
    assert all(c in left for part in parts if not isinstance(part, kit.Struck) for c in part)


def test_a_sample_is_spread_over_all_shards(tmp_path):
    made = MadeUpCorpus(tmp_path).add("en", 100).add("en", 1).add("en", 299).publish()
    doc_ids = sample_documents(str(tmp_path), made.shards, 4, 5)["doc_id"].to_pylist()
    assert len(set(doc_ids)) == 20
    assert [(int(each) - 3) // 100 for each in doc_ids] == sorted([0, 1, 2, 3] * 5)
    assert len(sample_documents(str(tmp_path), made.shards, 100, 4)) == 400
