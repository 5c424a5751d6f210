import pytest

from newsmill.flows.dry_run import dry_run
from newsmill.transforms.corpus.change import Change
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings import Settings
from newsmill.transforms.stages.reading.discover import discover
from postgres import *  # noqa: F403
from support import here, query, story, write_jsonl


def shown(source):
    settings = Settings()
    return dry_run(discover([str(source)], "/elsewhere", settings.source), Change(None, settings))


def test_it_shows_what_a_run_would_read_and_writes_nothing(tmp_path):
    (tmp_path / "a.csv").write_text("Headline,Body,Likes\nFerry\x1b[2J,<p>Wind &amp; rain</p>,3\n")
    (tmp_path / "notes.txt").touch()
    text = " ".join(shown(tmp_path).split())
    for expected in (
        "a.csv: CSV, 55 bytes",
        "would not be read: ",
        "title Headline description - content Body",
        "content <p>Wind &amp; rain</p> cleaned Ferry[2J\\nWind & rain",
        "not read: Likes.",
    ):
        assert expected in text
    assert "\x1b" not in text
    assert len(list(tmp_path.iterdir())) == 2


def test_it_refuses_what_a_run_would_refuse(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"story": "a"}\n')
    with pytest.raises(InputError, match="Its columns are: story"):
        shown(tmp_path)


def test_it_refuses_the_arguments_that_a_run_would_refuse(corpus, model_file, tmp_path):
    source = write_jsonl(tmp_path / "a.jsonl", [story("new")])
    (other,) = corpus.glob("tokenizer/candidates/bpe-5000-*.model")
    for arguments in (
        ["--out", tmp_path / "new", "--tokenizer", source],
        ["--out", corpus, "--tokenizer", other],
        ["--out", corpus, "--allow-missing"],
        ["--out", tmp_path],
    ):
        refusal = here("run", source, *arguments, "--dry-run", status=2).stderr
        assert refusal == here("run", source, *arguments, status=2).stderr
    assert (
        "SentencePiece" in here("run", source, "--tokenizer", source, "--dry-run", status=2).stderr
    )
    here("run", source, "--out", corpus, "--tokenizer", model_file, "--dry-run")
    here("run", source, "--out", corpus, "--tokenizer", other, "--retrain", "--dry-run")


def test_it_previews_settings_that_need_a_rebuild(corpus, tmp_path):
    source = write_jsonl(tmp_path / "a.jsonl", [story("new")])
    shown = here("run", source, "--out", corpus, "--set", "split.val=0.3", "--dry-run").stdout
    assert "A run would be refused: split.val is 0.3" in shown


def test_retraining_needs_no_sources(corpus):
    [(documents,)] = query(corpus, "SELECT count(*) FROM documents")
    assert f"{documents} documents" in here("run", "--out", corpus, "--retrain", "--dry-run").stdout
    here("run", "--out", corpus, "--retrain", "--rebuild", "--dry-run", status=2)
    here("run", "--retrain", "--dry-run", status=2)


def test_it_opens_only_some_of_many_files(tmp_path):
    for number in range(100):
        (tmp_path / f"{number}.csv").write_text("title\na\n")
    assert "80 more, which were not opened" in shown(tmp_path)


@pytest.mark.slow
def test_it_reads_only_the_start_of_a_database(database):
    database.execute(
        "CREATE VIEW endless AS SELECT repeat('a ', 999) AS title, generate_series(1, 1e12) AS id"
    )
    text = shown(database.url)
    assert f"{database.name}: PostgreSQL, table endless" in text
    assert "s3cr" not in text
