"""The CPU seconds that reading costs from each kind of source, and whether all give the same ids.

python benchmarks/source_cost.py ARTICLES
"""

import json
import sqlite3
import sys
import tempfile
import time
from contextlib import closing

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from postgres_against_parquet import running_server, typed_articles
from pyarrow import csv

from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.chunk_files import cut_source
from newsmill.transforms.stages.reading.discover import discover
from newsmill.transforms.stages.reading.records import identified
from newsmill.transforms.stages.reading.units import read_plan


def write_files(table: pa.Table, folder: str) -> dict[str, str]:
    pq.write_table(table, f"{folder}/a.parquet")
    csv.write_csv(table, f"{folder}/a.csv")
    with duckdb.connect(f"{folder}/a.duckdb") as connection:
        connection.from_arrow(table).create("articles")
    rows = table.cast(pa.schema(dict.fromkeys(table.column_names, pa.string()))).to_pylist()
    with open(f"{folder}/a.json", "w") as file:
        file.write(json.dumps(rows, ensure_ascii=False))
    with closing(sqlite3.connect(f"{folder}/a.sqlite")) as lite, lite:
        lite.execute(f"CREATE TABLE articles ({', '.join(table.column_names)})")
        marks = ", ".join(f":{name}" for name in table.column_names)
        lite.executemany(f"INSERT INTO articles VALUES ({marks})", rows)
    return {kind: f"{folder}/a.{kind}" for kind in ("parquet", "csv", "json", "sqlite", "duckdb")}


def measured(source: str) -> tuple[float, float, set[str]]:
    settings = SourceSettings()
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        with read_plan(discover([source], folder, settings), settings, {}) as plan:
            cut = [cut_source(folder, settings, *unit) for unit in enumerate(plan.units)]
        middle = time.process_time()
        ids = [identified([file.rows()])["doc_id"] for files in cut for file in files]
        return (
            middle - start,
            time.process_time() - middle,
            set(pa.chunked_array([each for column in ids for each in column.chunks]).to_pylist()),
        )


def main(articles: str) -> None:
    table = typed_articles(articles)
    with tempfile.TemporaryDirectory() as folder, running_server() as server:
        database = server.new_database()
        database.load("articles", table)
        sources = {"as given": articles, "postgresql": database.url} | write_files(table, folder)
        expected = None
        for name, source in sources.items():
            cutting, parsing, ids = measured(source)
            expected = expected or ids
            print(
                f"{name:11} cutting {cutting:5.1f} s, parsing and ids {parsing:5.1f} s; "
                f"{len(ids):,} ids, of which {len(ids - expected):,} differ"
            )


if __name__ == "__main__":
    main(sys.argv[1])
