"""The same articles give the same records and ids from every kind of source."""

import gzip
import json
import sqlite3
from contextlib import closing
from email.utils import format_datetime

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import csv, feather

from newsmill.transforms.stages.reading.dates import timestamp
from postgres import *  # noqa: F403
from reading import read
from support import demo_rows, jsonl

ROWS = [row | {"id": number} for number, row in enumerate(demo_rows())]
ROWS[0] |= {"content": " a\r\nb\n", "id": None}
TYPED = pa.Table.from_pylist(
    [row | {"published": timestamp(row["published"] or "")} for row in ROWS]
)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    records = read(tmp_path_factory.mktemp("plain") / "a.jsonl", jsonl(ROWS)).records
    assert len(records) == len(ROWS) and any(record.published for record in records)
    return records


def respelled(path):
    names = {"en": "English", "de": "ger", "fr": "fr_FR", "ja": "ja-JP"}
    rows = [
        row
        | {
            "id": row["id"] if row["id"] is None else float(row["id"]),
            "lang": names[row["lang"]],
            "published": row["published"] and format_datetime(row["published"]),
        }
        for row in TYPED.to_pylist()
    ]
    path.write_text(json.dumps(rows, indent=1))


def arrow_stream(path):
    with pa.ipc.new_stream(path, TYPED.schema) as writer:
        writer.write_table(TYPED, max_chunksize=50)


def packed_parquet(path):
    zoned = TYPED["published"].cast(pa.timestamp("ns", "Asia/Tokyo"))
    table = TYPED.drop_columns("published").append_column("pubDate", zoned)
    pq.write_table(table, path)
    path.write_bytes(gzip.compress(path.read_bytes()))


def sqlite_file(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f'CREATE TABLE "my items" ({", ".join(ROWS[0])})')
        marks = ", ".join(f":{name}" for name in ROWS[0])
        connection.executemany(f'INSERT INTO "my items" VALUES ({marks})', ROWS)


def duckdb_file(path):
    with duckdb.connect(path) as connection:
        connection.from_arrow(TYPED).create("items")


WRITERS = {
    "a.json": respelled,
    "a.csv": lambda path: csv.write_csv(TYPED, path),
    "a.tsv": lambda path: csv.write_csv(TYPED, path, csv.WriteOptions(delimiter="\t")),
    "a.parquet": lambda path: pq.write_table(TYPED, path),
    "a.parquet.gz": packed_parquet,
    "a.feather": lambda path: feather.write_feather(TYPED, path, compression="zstd"),
    "a.arrow": arrow_stream,
    "a #1?.db": sqlite_file,
    "b.db": duckdb_file,
}


@pytest.mark.parametrize("name", WRITERS)
def test_files(tmp_path, expected, name):
    WRITERS[name](tmp_path / name)
    before = (tmp_path / name).read_bytes()
    found = read(tmp_path)
    assert found.records == expected
    assert found.digests == read(tmp_path).digests
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.slow
def test_postgresql(database, expected):
    database.load("items", TYPED)
    assert sorted(read(database.url).records) == sorted(expected)
