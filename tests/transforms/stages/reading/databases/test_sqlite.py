import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest

from newsmill.transforms.errors import InputError, NewsmillError
from newsmill.transforms.stages.reading.readers.databases import sqlite
from reading import read

NOBODY = 65534
TITLES = [f"story {n:04} " * 20 for n in range(1000)]
CHECKPOINT = "PRAGMA wal_checkpoint(TRUNCATE)"


def crawl(path, script, ending="close"):
    """Write from another process. One that ends by `crash` leaves its log behind."""
    program = (
        "import os, sqlite3, sys; c = sqlite3.connect(sys.argv[1], timeout=0);"
        "c.executescript(sys.argv[2]); c.close() if sys.argv[3] == 'close' else os._exit(0)"
    )
    subprocess.run([sys.executable, "-IS", "-c", program, path, script, ending], check=True)


@pytest.fixture
def path():
    # Not under pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        with closing(sqlite3.connect(f"{folder}/a.db")) as connection, connection:
            connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE items (title)")
            connection.executemany("INSERT INTO items VALUES (?)", zip(TITLES))
        yield Path(folder, "a.db")


@contextmanager
def as_a_guest(path, folder_mode=0o777):
    """Without the right to write the database: as another user, if we can be one."""
    is_root = os.geteuid() == 0
    path.chmod(0o444)
    path.parent.chmod(folder_mode)
    if is_root:
        os.seteuid(NOBODY)
    try:
        yield
    finally:
        if is_root:
            os.seteuid(0)
        path.parent.chmod(0o777)
        path.chmod(0o644)


def titles(path, meanwhile="", folder_mode=0o777):
    """What a guest reads, if a crawler comes after the first rows to run the script `meanwhile`."""
    with ExitStack() as stack:
        with as_a_guest(path, folder_mode):
            database = stack.enter_context(sqlite.opened(str(path), 1))
            batches = database.batches("SELECT title FROM items")
            first = next(batches)
        if meanwhile:
            crawl(path, meanwhile)
        return [title.decode() for batch in (first, *batches) for title in batch[0].to_pylist()]


@pytest.mark.parametrize("folder_mode", [0o777, 0o555])
@pytest.mark.parametrize("log", [[], ["a.db-wal"], ["a.db-shm", "a.db-wal"]], ids=len)
def test_a_guest_reads_all_rows_and_leaves_no_file(path, log, folder_mode):
    crawl(path, "INSERT INTO items VALUES ('last')", "crash" if log else "close")
    if "a.db-shm" not in log:
        path.with_name("a.db-shm").unlink(missing_ok=True)
    assert titles(path, folder_mode=folder_mode) == [*TITLES, "last"]
    assert sorted(os.listdir(path.parent)) == ["a.db", *log]


def test_a_crawler_that_comes_meanwhile_tears_no_row(path):
    script = f"UPDATE items SET title = 'new' WHERE rowid > 400; VACUUM; {CHECKPOINT}"
    assert titles(path, script) == TITLES[:400] + ["new"] * 600


def test_one_that_changes_the_rows_already_read_is_a_passing_fault(path):
    with pytest.raises(NewsmillError, match="changed while") as fault:
        titles(path, f"DELETE FROM items WHERE rowid < 9; VACUUM; {CHECKPOINT}")
    assert not isinstance(fault.value, InputError)
    assert titles(path) == TITLES[8:]


def test_one_that_was_there_before_is_not_seen(path):
    crawl(path, "INSERT INTO items VALUES ('last')", "crash")
    assert titles(path, f"DELETE FROM items; VACUUM; {CHECKPOINT}") == [*TITLES, "last"]


@pytest.mark.parametrize(
    "query",
    [
        'SELECT "titel" AS title FROM items',
        """SELECT coalesce("titel", '') AS title FROM items -- it's "a" """,
        """SELECT title FROM items WHERE "titel" <> ''""",
        """SELECT CASE WHEN 1 THEN "titel" END AS title FROM items""",
    ],
)
def test_a_mistyped_name_in_quotes_is_refused(path, query):
    with pytest.raises(InputError, match="no such column: titel"):
        read(path, query=query)


def test_a_quoted_label_or_argument_stays_a_text(path):
    query = """SELECT replace('a', "a", "b") AS title, coalesce(NULL, "x") AS feed, "en" AS lang"""
    assert read(path, query=query).fields == [{"title": "b", "feed": "x", "lang": "en"}]


def test_quoted_texts_that_are_no_names_stay_texts(path):
    query = """SELECT "a `b` ""c"" d" || " " || '"x"' AS "title" /* "y" */
        FROM (SELECT 'en' AS [a `b` "c" d], 'de' AS lang)
        WHERE lang = "de" AND lang IN ("fr", "de") AND lang NOT LIKE "j%" """
    assert read(path, query=query).titles == ['en "x"']
