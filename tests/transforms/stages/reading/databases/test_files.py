import sqlite3
import subprocess
import sys
from contextlib import closing

import duckdb
import pytest

from newsmill.transforms.errors import InputError, NewsmillError
from reading import read

TABLES = """CREATE TABLE feeds (title TEXT); CREATE TABLE "Items" (id INT, body TEXT);
    INSERT INTO "Items" VALUES (1, 'a'), (2, 'b')"""


@pytest.fixture(params=["sqlite", "duckdb"])
def path(request, tmp_path):
    path = tmp_path / "a.db"
    with closing((sqlite3 if request.param == "sqlite" else duckdb).connect(path)) as connection:
        (connection.executescript if request.param == "sqlite" else connection.execute)(TABLES)
    return path


def test_a_table_or_a_query_is_chosen(path):
    with pytest.raises(InputError, match=r"(?s)main\.Items, main\.feeds.*source\.table"):
        read(path)
    assert len(read(path, table="items").records) == 2
    query = "SELECT body AS headline FROM items WHERE id = 2;"
    assert read(path, query=query).fields == [{"title": "b"}]


@pytest.mark.parametrize("query", ["SELECT body FROM nothing", "DELETE FROM items RETURNING body"])
def test_a_wrong_query_is_refused(path, query):
    with pytest.raises(InputError, match="cannot be read"):
        read(path, query=query)
    assert len(read(path, table="items").records) == 2


def test_a_file_cut_short_is_refused(path):
    with pytest.raises(InputError, match="cannot be read"):
        read(path, path.read_bytes()[:5000], table="items")


def test_a_writers_lock_is_a_passing_fault(path):
    is_sqlite = path.read_bytes().startswith(b"SQLite")
    module, begin = ("sqlite3", "BEGIN EXCLUSIVE") if is_sqlite else ("duckdb", "BEGIN")
    hold = f"import {module} as m; c = m.connect({str(path)!r}); c.execute('{begin}'); input('.')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold], **pipes) as writer:
        writer.stdout.read(1)
        with pytest.raises(NewsmillError, match="locked") as fault:
            read(path, table="items", timeout_seconds=1)
        writer.communicate(b"\n")
    assert not isinstance(fault.value, InputError)


def test_sqlite_with_loose_types_while_a_crawler_writes(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as writer:
        writer.executescript(
            """PRAGMA journal_mode = WAL; CREATE TABLE items (id, title);
            INSERT INTO items VALUES (1, 2026), ('x', 'b'), (x'ff', 'c'), (4, x'e9');
            BEGIN; INSERT INTO items VALUES (5, 'not committed');"""
        )
        found = read(tmp_path)
    assert [(each.id, each.title) for each in found.records] == [
        ("1", "2026"),
        ("x", "b"),
        ("ff", "c"),
    ]
    assert "a.db, table items, row 4: title is not UTF-8" in found.warnings()
