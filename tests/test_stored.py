"""Corpora that earlier releases wrote must open whole, and take more articles."""

import shutil

import pytest

from support import CHECKOUT, here, query, read_jsonl, run_here, story, write_jsonl

STORED = CHECKOUT / "tests" / "stored"


@pytest.mark.parametrize("name", ["format-1"])
def test_it_opens_and_grows(name, tmp_path):
    out = shutil.copytree(STORED / name, tmp_path / "corpus")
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
    here("verify", out)
