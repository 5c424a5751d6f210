import sqlite3
from contextlib import closing

from support import query, run_here, story


def test_rows_that_a_new_query_leaves_out_are_not_kept_in_silence(tmp_path, build):
    with closing(sqlite3.connect(tmp_path / "a.db")) as connection, connection:
        connection.execute("CREATE TABLE items (id, title, content)")
        rows = map(story, range(3))
        connection.executemany("INSERT INTO items VALUES (:id, :title, :content)", rows)
    out, _ = build(tmp_path / "a.db")
    narrower = "source.query='SELECT * FROM items WHERE rowid > 1'"
    arguments = [tmp_path / "a.db", "--out", out, "--set", narrower]
    said = run_here(*arguments).stdout
    assert "source.query has changed since run 1" in said and "--rebuild --allow-missing" in said
    assert "has changed" not in run_here(*arguments, "--rebuild", "--allow-missing").stdout
    assert query(out, "SELECT id FROM documents ORDER BY id") == [("1",), ("2",)]
    assert "has changed" not in run_here(*arguments).stdout
