import json
import sqlite3
from contextlib import closing

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from newsmill.transforms.errors import InputError
from postgres import *  # noqa: F403
from reading import read
from support import jsonl

POSTS = [
    {"title": {"rendered": "Fair"}, "post": {"blocks": [{"html": "Rides"}]}, "feed": {"n": 1}},
    {"title": {"rendered": "Hall"}, "post": None, "feed": {"n": 2}},
]
PATHS = {"content": "post.blocks[0].html", "feed": "Feed.N"}


def parquet(path):
    pq.write_table(pa.Table.from_pylist(POSTS), path)


def duckdb_file(path):
    with duckdb.connect(path) as connection:
        connection.from_arrow(pa.Table.from_pylist(POSTS)).create("posts")


def sqlite_file(path):
    rows = [
        (row["title"]["rendered"], *map(json.dumps, (row["post"], row["feed"]))) for row in POSTS
    ]
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE posts (title, post, feed)")
        connection.executemany("INSERT INTO posts VALUES (?, ?, ?)", rows)


WRITERS = {
    "a.jsonl": lambda path: path.write_bytes(jsonl(POSTS)),
    "a.parquet": parquet,
    "a.duckdb": duckdb_file,
    "a.db": sqlite_file,
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_path_and_a_wrapped_text_are_read(tmp_path, name):
    WRITERS[name](tmp_path / name)
    found = read(tmp_path / name, columns=PATHS)
    assert found.fields == [
        {"title": "Fair", "content": "Rides", "feed": "1"},
        {"title": "Hall", "feed": "2"},
    ]
    assert "not read" not in found.warnings()
    with pytest.raises(InputError, match=r"'post\.blokcs', but no row has a value there"):
        read(tmp_path / name, columns={"content": "post.blokcs"}).warnings()


def test_an_object_without_a_text_is_refused_with_the_mend(tmp_path):
    found = read(tmp_path / "a.jsonl", jsonl([{"content": {"blocks": ["a"]}}]))
    with pytest.raises(InputError, match=r'source.columns.content .* "content.blocks"'):
        found.warnings()


@pytest.mark.parametrize(
    ("content", "columns"),
    [({"text": "", "blocks": ["Rides"]}, {}), ("Rides", {"content": "content.rendered"})],
)
def test_a_body_in_another_shape_is_not_lost_in_silence(tmp_path, content, columns):
    rows = [{"title": "a", "content": each} for each in (content, {"rendered": "Roof"})]
    found = read(tmp_path / "a.jsonl", jsonl(rows), columns=columns)
    assert (found.texts, len(found.rejections)) == (["a\nRoof"], 1)


VALUES = (
    """VALUES ('a', '"Wind \\u0026 rain"'), ('b', 'null'), ('c', '{"html": "Sun"}'), ('d', NULL)"""
)
DECODED = ["a\nWind & rain", "b", "c\nSun", "d"]


def test_a_json_column_of_duckdb_or_parquet_is_decoded(tmp_path):
    with duckdb.connect(tmp_path / "a.duckdb") as connection:
        connection.execute(f"CREATE TABLE a (title TEXT, content JSON); INSERT INTO a {VALUES}")
        connection.table("a").write_parquet(str(tmp_path / "a.parquet"))
    assert read(tmp_path).texts == DECODED * 2


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["json", "jsonb"])
def test_a_json_column_of_postgresql_is_decoded(database, kind):
    create = f"CREATE TABLE a (title text, content {kind}, tags text[] DEFAULT '{{x}}')"
    database.execute(create, f"INSERT INTO a {VALUES}")
    assert read(database.url).texts == DECODED
    assert read(database.url, columns={"feed": "tags.0"}).records[0].feed == "x"
