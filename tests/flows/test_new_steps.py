"""A step that is added in its one place shows everywhere, and stays off for an older corpus."""

import json
import shutil
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from damage import forge_manifest
from new_steps import installed
from newsmill.flows import stages
from newsmill.transforms.corpus.files import described
from newsmill.transforms.corpus.manifest import read_manifest
from newsmill.transforms.stages import steps
from newsmill.transforms.stages.filtering.filters import Filter
from newsmill.transforms.stages.publishing import compact
from newsmill.transforms.text.rules.rule import Rule
from newsmill.transforms.work.verdicts import VERDICTS
from support import here, prose, query, run_here, story, write_jsonl

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("warm_workers")]


def night(name):
    return [
        story(f"{name}-ad", split="train", content=f"{prose((name, 1))} AD AD It is $5."),
        story(f"{name}-list", split="train", content=f"{prose((name, 2))} $1 $2 $3"),
    ]


def add(out, rows, *options, status=0):
    source = write_jsonl(out.with_name("tonight.jsonl"), rows)
    return run_here(source, "--out", out, *options, status=status)


@pytest.fixture(scope="module")
def first(model_file, tmp_path_factory):
    out = tmp_path_factory.mktemp("first") / "corpus"
    # The list is the longer copy of "story", which it would displace if it were not filtered.
    copy = story("story", link=night(1)[1]["link"], content=prose((1, 2)), split="train")
    with installed():
        return out, add(out, [*night(1), copy], "--tokenizer", model_file).stdout


@pytest.fixture
def out(first, tmp_path):
    return shutil.copytree(first[0], tmp_path / "corpus")


def test_a_run_applies_them(first):
    out, summary = first
    documents = "SELECT id, 'AD' IN text, n_prices FROM documents ORDER BY id"
    assert query(out, documents) == [("1-ad", False, 1), ("story", False, 0)]
    assert query(out, "SELECT id, reason, detail, n_chars > 0 FROM dropped") == [
        ("1-list", "filtered", "price_list", True)
    ]
    words = " ".join(summary.split())
    assert "dropped: filtered (price_list) 1 " in words and " ads 1 6 " in words


def test_explain_and_the_report_name_them(first):
    out = first[0]
    assert "ads (-6 characters)" in here("explain", out, "1-ad").stdout
    assert "Dropped as filtered (price_list): it meets" in here("explain", out, "1-list").stdout
    report = (out / "report.md").read_text().replace("\\", "")
    assert "filtered (price_list) | 1 |" in report and "| ads | 1 | 6 |" in report


def test_a_dry_run_shows_what_the_run_did(first):
    with installed():
        shown = here("run", first[0].with_name("tonight.jsonl"), "--dry-run").stdout
    assert "Changed by the rule ads: 1, such as" in shown
    assert "Dropped as filtered (price_list): 1, such as" in shown
    for (text,) in query(first[0], "SELECT text FROM documents"):
        assert text[:300].replace("\n", "\\n") in shown


@pytest.mark.parametrize(
    ("slip", "message"),
    [({"on": "fields"}, "rule ads is on 'fields'"), ({"cue": "(?<=a)b"}, "cue of the rule ads")],
)
def test_a_slip_in_a_rule_names_it(slip, message):
    with pytest.raises(ValueError, match=message):
        Rule("ads", str.strip, **slip)


def test_a_slip_in_a_filter_names_it(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", night(1))
    with patch.object(steps, "FILTERS", (*steps.FILTERS, Filter("untitled", "titel IS NULL"))):
        refusal = here("run", source, "--dry-run", status=2).stderr
    assert "The filter untitled failed" in refusal and '"titel" not found' in refusal


def test_they_stay_off_for_an_older_corpus_until_it_is_rebuilt(build, tmp_path):
    out, _ = build(write_jsonl(tmp_path / "old.jsonl", night(1)))
    off = "Off for this corpus, which is older: rule ads, signal n_prices, filter price_list."
    with_ads = "SELECT count(*), count(*) FILTER ('AD' IN text) FROM documents"
    with installed():
        shown = add(out, night(2), "--dry-run").stdout
        assert off in shown and "Changed by" not in shown and "Dropped as" not in shown
        assert "Changed by the rule ads" in add(out, night(2), "--dry-run", "--rebuild").stdout
        assert off in add(out, night(2)).stdout
        assert "Off for" not in add(out, night(3)).stdout
        assert query(out, with_ads) == [(6, 3)]
        assert "Off for" not in add(out, night(1) + night(2) + night(3), "--rebuild").stdout
    assert query(out, with_ads) == [(3, 0)]
    assert query(out, "SELECT sum(n_prices) FROM documents") == [(3,)]


def test_a_newsmill_that_lacks_them_reads_the_corpus_but_does_not_add_to_it(out):
    refusal = add(out, night(2), status=2).stderr
    assert "made with the rule ads, which this newsmill does not have" in refusal
    here("verify", out)
    here("export", out, "--format", "parquet", "--to", out.with_name("export"))


def with_optional_parts(out):
    """Give the corpus a table, and its first shard a column, that no newsmill knows."""
    manifest = json.loads((out / "manifest.json").read_text())
    shard = manifest["shards"][0]
    documents = pq.read_table(path := out / shard["documents"]["path"])
    pq.write_table(documents.append_column('a "b"', [[0.5] * len(documents)]), path)
    shard["documents"] = described(str(path), shard["documents"]["path"]).model_dump()
    shard["optional_columns"]['a "b"'] = "double"
    manifest["tables"]["notes"] = []
    for name, row in (("1.parquet", {"a": [1]}), ("2.parquet", {"a": [2], "b": ["two"]})):
        pq.write_table(pa.table(row), out / name)
        manifest["tables"]["notes"].append(described(str(out / name), name).model_dump())
    forge_manifest(out, manifest)


def test_optional_columns_and_tables_outlast_merging_and_retraining(out, model_file, monkeypatch):
    monkeypatch.setattr(compact, "FILES_A_MERGE", 2)
    columns = 'SELECT id, n_prices, "a ""b""" FROM documents ORDER BY id'
    with installed():
        add(out, night(2))
        with_optional_parts(out)
        # Merge a shard that has the column with one that lacks it.
        with patch("newsmill.transforms.stages.publishing.tokenize.shards_to_merge") as groups:
            groups.side_effect = lambda shards, _: [list(shards)]
            add(out, night(3))
        expected = [("1-ad", 1, 0.5), ("2-ad", 1, None), ("3-ad", 1, None), ("story", 0, 0.5)]
        assert query(out, columns) == expected
        assert len(read_manifest(str(out)).shards) == 2
        add(out, night(4), "--retrain", "--tokenizer", model_file)
    assert query(out, columns) == sorted([*expected, ("4-ad", 1, None)])
    (notes,) = read_manifest(str(out)).tables["notes"]
    assert pq.read_table(out / notes.path).to_pydict() == {"a": [1, 2], "b": [None, "two"]}
    here("verify", out)


def test_a_pass_can_drop_without_a_keeper(build, tmp_path):
    similar = stages.drop_similar

    def then_drop_one(run, articles):
        articles = similar(run, articles)
        with run.sql() as db:
            articles.load(db, "articles", ["id"])
            found = db.sql("SELECT row_id, 'unheard_of' AS reason FROM articles WHERE id = '1'")
            (verdicts := run.new_table("test", VERDICTS)).write(0, found.to_arrow_table())
        return articles.without(verdicts)

    rows = [story(1), story(1, id="copy", content=prose(1)[:-9]), story(2)]
    with patch.object(stages, "drop_similar", then_drop_one):
        out, done = build(write_jsonl(tmp_path / "a.jsonl", rows))
    assert query(out, "SELECT id, reason, duplicate_of, detail FROM dropped ORDER BY id") == [
        ("1", "unheard_of", None, None),
        ("copy", "duplicate_link", None, "same title; that copy was dropped too, as unheard_of"),
    ]
    assert "dropped: unheard_of" in done.stdout
    assert "Dropped as unheard_of: " in here("explain", out, "1").stdout
