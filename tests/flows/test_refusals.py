import gzip
import re
import subprocess
import sys

import pytest

from support import demo_rows, jsonl, query, run_here, write_jsonl


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.jsonl"], "missing.jsonl does not exist"),
        (["a.jsonl", "nothing/*.gz"], "does not exist"),
        (["notes.txt"], "no file that can be read"),
        (["a.jsonl", "--set", "split.vall=0.1"], "Did you mean split.val?"),
        (["a.jsonl", "--set", "split.val=2"], "Bad setting split.val"),
        (["a.jsonl", "--config", "notes.txt"], "cannot be read as TOML"),
        (["a.jsonl", "--tokenizer", "notes.txt"], "as a SentencePiece model"),
        (["a.jsonl", "--tokenizer", "empty"], "as a SentencePiece model"),
        (["a.jsonl", "--workers", "0"], "--workers"),
        (["a.jsonl", "--demo"], "its own articles"),
        ([], "SOURCE"),
    ],
)
def test_wrong_usage_is_refused_before_any_work(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    write_jsonl(tmp_path / "a.jsonl", [{"title": "One"}])
    (tmp_path / "notes.txt").write_text("some notes")
    (tmp_path / "empty").touch()
    done = run_here(*arguments, "--out", "out", status=2)
    assert message in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_too_little_text_names_a_size_that_works(tmp_path):
    source = write_jsonl(tmp_path / "a.jsonl", demo_rows())
    out = tmp_path / "out"
    message = run_here(source, "--out", out, status=2).stderr
    assert "too little text for a vocabulary of 64,000" in message
    assert not out.exists()
    run_here(source, "--out", out, "--set", re.search("--set '(.*)'", message)[1])
    assert query(out, "SELECT count(*) > 0 FROM documents") == [(True,)]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("cut.jsonl.gz", gzip.compress(jsonl(demo_rows()))[:-500], "cannot be read to its end"),
        ("broken.jsonl", b'{"title": "One"}\n' + b"{oops\n" * 6, "broken.jsonl, line 2"),
        ("other.jsonl", b'{"prose": "Text"}\n', "prose"),
        ("empty.jsonl", b"", "no article"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_publishes_nothing(build, tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    out, done = build(tmp_path / name, status=2)
    assert message in done.stderr
    assert not out.exists()


def test_queries_import_neither_beam_nor_prefect(corpus):
    program = (
        "import sys; from newsmill.flows.cli import app;"
        "app(['stats', sys.argv[1], 'tokens'], standalone_mode=False);"
        "assert not {'apache_beam', 'prefect'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, corpus], check=True, capture_output=True)
