"""Helpers that call newsmill as its users do."""

import json
import subprocess
import sys
from pathlib import Path

from newsmill.flows import demo
from newsmill.sql import connect

CHECKOUT = Path(__file__).parent.parent
SHARED = CHECKOUT.parent / "shared" / "data"
NEWSMILL = str(Path(sys.executable).with_name("newsmill"))


def newsmill(*arguments, status=0, **options):
    done = subprocess.run(
        [NEWSMILL, *map(str, arguments)], capture_output=True, text=True, timeout=400, **options
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def query(corpus, sql):
    with connect(corpus) as connection:
        return connection.execute(sql).fetchall()


def contents(corpus):
    """All that two runs on the same articles must agree on."""
    return (
        query(corpus, "FROM documents ORDER BY doc_id"),
        query(corpus, "SELECT * EXCLUDE (detail) FROM dropped ORDER BY ALL"),
        query(corpus, "FROM vocab ORDER BY id"),
    )


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def write_jsonl(path, rows):
    path.write_bytes(jsonl(rows))
    return path


def cases(name):
    return read_jsonl(CHECKOUT / "tests" / "cases" / f"{name}.jsonl")


def demo_rows():
    return [row for path in sorted(Path(demo.ARTICLES).iterdir()) for row in read_jsonl(path)]


def many_rows(copies):
    """The demo articles again and again, each round with links and titles of its own."""
    return [
        row
        | {
            "id": f"{row['id']}-{copy}",
            "link": row["link"] and row["link"].replace(".example/", f".example/{copy}/"),
            "title": row["title"] and f"{row['title']} ({copy})",
        }
        for row in demo_rows()
        for copy in range(copies)
    ]
