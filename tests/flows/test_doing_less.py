"""Runs that skip what is done, and must end as if they had not."""

import os
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import pytest

from newsmill.flows import stages
from newsmill.flows.engine.executor import BeamExecutor
from newsmill.transforms.corpus.manifest import read_manifest
from newsmill.transforms.work.spending import Spending
from support import contents, here, in_parts, jsonl, prose, query, run_here, story, write_jsonl

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("warm_workers")]


class Crash(BaseException):
    pass


@pytest.fixture
def units(monkeypatch):
    """For each step of the latest run, the number of units that it had left to do."""
    counts, real = {}, BeamExecutor.for_each

    def counting(self, name, function, units, *more):
        counts[name] = sum(not self.work.checkpoint(name, number) for number, _ in units)
        return real(self, name, function, units, *more)

    monkeypatch.setattr(BeamExecutor, "for_each", counting)
    monkeypatch.setattr("newsmill.transforms.base.storage.local._CLOCK_TICK_SECONDS", 0)
    return counts


def ids(out):
    return {name for (name,) in query(out, "SELECT id FROM documents")}


def test_only_changed_files_are_opened_and_only_changed_chunks_parsed(build, tmp_path, units):
    (folder := tmp_path / "sources").mkdir()
    large = write_jsonl(folder / "large.jsonl", in_parts([*map(story, range(30))], 3))
    small = write_jsonl(folder / "small.jsonl", [story("a", title=None, head="Tram")])
    out, _ = build(folder, "--set", 'source.columns.description="head"')
    again = (folder, "--out", out, "--set", 'source.columns.description="head"')
    assert "All 31 rows were seen" in run_here(*again).stdout
    assert (units["read"], units["clean"]) == (0, 0)

    # Only the file that is not opened has the column that the settings name.
    large.write_bytes(large.read_bytes() + jsonl([story("appended")]))
    run_here(*again)
    assert (units["read"], units["clean"]) == (1, 1)
    assert query(out, "SELECT rows_in, already_seen FROM runs WHERE run = 2") == [(32, 31)]

    modified = small.stat().st_mtime_ns
    write_jsonl(small, [story("b", title=None, head="Tram", content=prose("b") + " " * 9)])
    os.utime(small, ns=(modified, modified))
    run_here(*again)
    assert {"appended", "a", "b"} <= ids(out)

    lost = read_manifest(str(out)).shards[0]
    (out / lost.documents.path).unlink()
    here("verify", out, "--repair", "--allow-missing")
    run_here(*again)
    assert ids(out) >= {*map(str, range(30)), "appended", "b"}


def test_a_file_with_a_row_that_waits_is_read_again(build, tmp_path, units):
    rows = [story("old"), story("young", published=datetime.now(UTC).isoformat())]
    source = write_jsonl(tmp_path / "a.jsonl", rows)
    out, _ = build(source, "--set", "intake.min_age_hours=6")
    assert ids(out) == {"old"}
    run_here(source, "--out", out, "--set", "intake.min_age_hours=0")
    assert ids(out) == {"old", "young"}


def test_a_killed_run_keeps_its_cleaning_when_a_database_has_changed(
    build, model_file, tmp_path, units
):
    def change(sql, rows=((),)):
        with closing(sqlite3.connect(tmp_path / "a.db")) as db, db:
            db.executemany(sql, rows)

    def crash_in(stage):
        with patch.object(stages, stage, side_effect=Crash), pytest.raises(Crash):
            run_here(*arguments)

    out, add = tmp_path / "killed", "INSERT INTO articles VALUES (?, ?, 'en')"
    arguments = (tmp_path / "a.db", "--out", out, "--tokenizer", model_file)
    change("CREATE TABLE articles (id, content, lang)")
    change(add, [(n, prose(n) + " " * 100_000) for n in range(100)])
    crash_in("tokenize")
    parts = units["clean"]
    assert parts >= 3
    change(add, [("new", prose("new"))])
    change("UPDATE articles SET content = upper(content) WHERE id = 0")
    crash_in("tokenize")
    assert units["clean"] == 2

    # One part's texts were spent on shards.
    min((out / "newsmill-work/run/clean/texts").iterdir()).unlink()
    change("DELETE FROM articles WHERE id = 'new'")
    assert "Carrying on" in run_here(*arguments).stderr
    assert units["clean"] == 2
    assert contents(out) == contents(build(tmp_path / "a.db")[0])


def test_a_run_carries_on_without_the_texts_that_it_has_spent(model_file, build, tmp_path):
    source, real = write_jsonl(tmp_path / "a.jsonl", map(story, range(20))), BeamExecutor.for_each
    arguments = (source, "--out", out := tmp_path / "killed", "--tokenizer", model_file)

    def crashing(self, name, function, units, result, spends=None):
        found = real(self, name, function, units, result, spends)
        if name == "write shards":
            Spending(self.work, name, spends).remove_spent()
            assert not list(Path(self.work.root, "clean/texts").iterdir())
            raise Crash
        return found

    with patch.object(BeamExecutor, "for_each", crashing), pytest.raises(Crash):
        run_here(*arguments)
    assert "Carrying on" in run_here(*arguments).stderr
    assert contents(out) == contents(build(source)[0])


def test_relays_and_sieves_change_no_result(build, tmp_path, monkeypatch):
    def rows(names, night):
        for name in names:
            own = " ".join(prose((name, at), 100).capitalize() for at in range(5))
            stock = prose(name % 7, 100)
            yield story(f"{night}-{name}", content=f"{own} {stock}{'!' * night * (name % 2)}")
            yield story(name, id=f"{night}-teaser-{name}", content=own[: 200 + 100 * night])

    first = write_jsonl(tmp_path / "a.jsonl", in_parts([*rows(range(80), 0)], 3))
    second = write_jsonl(tmp_path / "b.jsonl", rows(range(70, 90), 1))
    plain, _ = build(first, "--set", "split.val=0.3")
    sieved = shutil.copytree(plain, tmp_path / "sieved")
    run_here(second, "--out", sieved)

    monkeypatch.setattr("newsmill.transforms.work.relays.RADIX", 2)
    monkeypatch.setattr("newsmill.transforms.work.relays.levels_for", lambda _: 2)
    monkeypatch.setattr("newsmill.transforms.work.partitions._PARTITION_ARTICLES", 30)
    monkeypatch.setattr("newsmill.transforms.work.sieve._LARGEST_NEW_SHARE", 0)
    relayed, _ = build(first, "--set", "split.val=0.3")
    assert contents(relayed) == contents(plain)
    run_here(second, "--out", relayed)
    assert contents(relayed) == contents(sieved)
    assert len(query(sieved, "SELECT DISTINCT reason FROM dropped WHERE run = 2")) >= 2
