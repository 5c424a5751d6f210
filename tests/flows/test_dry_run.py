import pytest

from newsmill.flows.dry_run import dry_run
from newsmill.transforms.corpus.change import Change
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings import Settings
from newsmill.transforms.stages.reading.discover import discover
from postgres import *  # noqa: F403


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
