"""The time of a whole run from PostgreSQL, against the same articles in one Parquet file.

python benchmarks/postgres_against_parquet.py ARTICLES MODEL [--rounds N]

ARTICLES is a folder of JSON Lines. With the tokenizer MODEL given, no training evens the times out.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from newsmill.sql import connect
from postgres import running_server

TYPED = """
    SELECT * REPLACE (id::BIGINT AS id, published::TIMESTAMPTZ AS published)
    FROM read_json($files, format = 'newline_delimited', columns = {
        id: 'TEXT', link: 'TEXT', lang: 'TEXT', title: 'TEXT', description: 'TEXT',
        content: 'TEXT', published: 'TEXT', feed: 'TEXT'})
"""
WITHOUT_NUL = (
    "SELECT * REPLACE (replace(title, chr(0), '') AS title, replace(description, chr(0), '') "
    f"AS description, replace(content, chr(0), '') AS content) FROM ({TYPED})"
)


def typed_articles(folder: str) -> pa.Table:
    duckdb.execute("SET TimeZone = 'UTC'")
    return duckdb.sql(WITHOUT_NUL, params={"files": f"{folder}/*"}).to_arrow_table()


def timed_run(source: str, out: Path, model: str) -> tuple[float, object]:
    """The seconds, and a fingerprint of the documents."""
    command = ["newsmill", "run", source, "--out", str(out), "--tokenizer", model, "--no-prefect"]
    start = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    seconds = time.monotonic() - start
    with connect(out) as corpus:
        summed = corpus.sql(
            "SELECT count(*), bit_xor(hash(doc_id, text)) FROM documents"
        ).fetchall()[0]
    shutil.rmtree(out)
    return seconds, summed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles")
    parser.add_argument("model")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    table = typed_articles(options.articles)
    with tempfile.TemporaryDirectory() as folder, running_server() as server:
        database = server.new_database()
        database.load("articles", table)
        database.execute("VACUUM ANALYZE articles")
        pq.write_table(table, f"{folder}/articles.parquet")
        sources = {"Parquet": f"{folder}/articles.parquet", "PostgreSQL": database.url}
        seconds: dict[str, list[float]] = {name: [] for name in sources}
        fingerprints = set()
        for _ in range(options.rounds):
            for name, source in sources.items():
                taken, fingerprint = timed_run(source, Path(folder, "corpus"), options.model)
                seconds[name].append(taken)
                fingerprints.add(fingerprint)
    for name, times in seconds.items():
        print(f"{name}: {', '.join(f'{each:.1f}' for each in times)} s")
    parquet, postgres = map(statistics.median, seconds.values())
    print(f"Ratio of the medians: {postgres / parquet:.2f}")
    print("The documents are the same." if len(fingerprints) == 1 else "THE DOCUMENTS DIFFER.")


if __name__ == "__main__":
    main()
