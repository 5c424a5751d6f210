"""Corpora that earlier releases wrote must open whole, and go through every kind of run."""

import shutil

import pytest

from newsmill.sql import connect
from newsmill.transforms.corpus.manifest import FORMAT_VERSION, read_manifest
from newsmill.transforms.loader import Loader
from newsmill.transforms.settings import Settings
from newsmill.transforms.stages.publishing import compact
from newsmill.transforms.stages.steps import ActiveSteps
from support import CHECKOUT, contents, here, prose, query, read_jsonl, run_here, story, write_jsonl

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("warm_workers")]

STORED = CHECKOUT / "tests" / "stored"
TEXTS = "SELECT doc_id, split, text FROM documents ORDER BY doc_id"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1), ids="format-{}".format)
def stored(request):
    return STORED / f"format-{request.param}"


@pytest.fixture
def out(stored, tmp_path):
    return shutil.copytree(stored, tmp_path / "corpus")


def is_whole_and_current(out):
    here("verify", out)
    return read_manifest(str(out)).versions.format == FORMAT_VERSION


def test_it_opens_as_it_is(out, stored):
    assert query(out, "FROM edits") == []
    assert "Kept in train" in here("explain", out, "5").stdout
    assert len(next(iter(Loader(out, seq_len=8, batch_size=1))).inputs[0]) == 8
    here("report", out)
    assert "Nothing new" in run_here(STORED / "articles.jsonl", "--out", out).stdout
    assert (out / "manifest.json").read_bytes() == (stored / "manifest.json").read_bytes()


def test_it_grows(out, tmp_path):
    assert "6 documents" in here("verify", out).stdout
    documents = "SELECT id, split, text, input_ids FROM documents WHERE run < 3 ORDER BY id"
    before = query(out, documents)
    assert before[4][:3] == ("5", "train", "初雪\n山に今年はじめての雪が降った。")

    rows = read_jsonl(STORED / "articles.jsonl")
    ferry = rows[0]
    new = [
        story("new"),
        ferry | {"id": "same", "link": "https://other.example/1"},
        ferry | {"id": "near", "link": "https://other.example/2", "title": "Ferry is back"},
        ferry | {"id": "later", "content": "It will not."},
    ]
    run_here(write_jsonl(tmp_path / "more.jsonl", rows + new), "--out", out)
    assert query(out, "SELECT already_seen, kept FROM runs WHERE run = 3") == [(len(rows), 1)]
    assert query(out, "SELECT id, reason FROM dropped WHERE run = 3 ORDER BY id") == [
        ("later", "later_version"),
        ("near", "near_duplicate"),
        ("same", "duplicate_text"),
    ]
    assert query(out, documents) == before
    assert is_whole_and_current(out)


def test_its_files_are_merged_with_new_ones_and_pruned(out, stored, tmp_path, monkeypatch):
    monkeypatch.setattr(compact, "FILES_A_MERGE", 2)
    for night in range(2):
        rows = [story(night, split="train", content=f"{prose(night)} Read more"), {"id": night}]
        run_here(write_jsonl(tmp_path / "more.jsonl", rows), "--out", out)
    manifest = read_manifest(str(out))
    assert sorted(s.run for s in manifest.shards if s.lang == "en" and s.split == "train") == [
        1,
        4,
        4,
    ]
    assert any("merged" in file.path for file in manifest.tables["dropped"])
    assert query(out, "SELECT rule, run FROM edits ORDER BY run") == [
        ("read_more", n) for n in (3, 4)
    ]
    with connect(out, version=2) as older:
        assert older.sql("FROM documents ORDER BY doc_id").fetchall() == contents(stored)[0]

    assert "deleted: 3" in here("prune", out).stdout
    assert not (out / "shards/train/en/00002-00000.arrow").exists()
    assert query(out, "FROM documents WHERE run < 3 ORDER BY doc_id") == contents(stored)[0]
    assert set(contents(stored)[1]) < set(contents(out)[1])
    assert is_whole_and_current(out)


def test_it_is_rebuilt(out, stored):
    growth = here("stats", out, "growth", "--format", "csv").stdout
    run_here(STORED / "articles.jsonl", "--out", out, "--rebuild")
    assert here("stats", out, "growth", "--format", "csv").stdout.startswith(growth)
    here("prune", out)
    assert query(out, TEXTS) == query(stored, TEXTS)
    assert read_manifest(str(out)).tokenizer == read_manifest(str(stored)).tokenizer
    assert read_manifest(str(out)).steps == ActiveSteps.every().names()
    assert is_whole_and_current(out)


def test_it_is_retrained_without_its_sources(out, stored):
    run_here("--out", out, "--retrain", "--set", "tokenizer.vocab_sizes=[450]")
    here("prune", out)
    assert query(out, TEXTS) == query(stored, TEXTS)
    assert contents(out)[1] == contents(stored)[1]
    assert query(out, "SELECT count(*) FROM vocab") == [(450,)]
    assert is_whole_and_current(out)


def test_each_newer_setting_is_off_for_it(stored):
    """A number or a name has no natural off, so its section must give one in `OFF`."""
    remembered = read_manifest(str(stored)).runs[-1].settings
    for name, section in Settings():
        for key in set(section.remembered_keys()) - remembered.get(name, {}).keys():
            assert key in section.OFF or not section.off(key), f"{name}.{key}"
