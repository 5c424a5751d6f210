"""Helpers that call newsmill as its users do."""

import io
import json
import random
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pyarrow as pa
import pytest

from newsmill.flows import demo
from newsmill.flows.cli import main
from newsmill.sql import connect
from newsmill.transforms.stages.reading.rows import CHUNK_BYTES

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


def here(*arguments, status=0):
    """The command in this process, which spares importing Beam for each run."""
    out, errors = io.StringIO(), io.StringIO()
    with (
        patch.object(sys, "argv", ["newsmill", *map(str, arguments)]),
        redirect_stdout(out),
        redirect_stderr(errors),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    assert ended.value.code == status, errors.getvalue()
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), errors.getvalue())


def run_here(*arguments, status=0):
    """A run on one worker, unless it asks for more: each costs a process, and gRPC."""
    with patch("newsmill.flows.request.usable_cores", return_value=1):
        return here("run", *arguments, "--no-prefect", status=status)


def query(corpus, sql):
    with connect(corpus) as connection:
        return connection.execute(sql).fetchall()


def contents(corpus):
    """All that two runs on the same articles must agree on."""
    with connect(corpus) as connection:
        return (
            connection.execute("FROM documents ORDER BY doc_id").fetchall(),
            connection.execute("SELECT * EXCLUDE (detail) FROM dropped ORDER BY ALL").fetchall(),
            connection.execute("FROM vocab ORDER BY id").fetchall(),
        )


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def first_rows(packed, most_bytes):
    with pa.input_stream(packed) as stream:
        return [json.loads(line) for line in stream.read(most_bytes).split(b"\n")[:-1]]


def jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def write_jsonl(path, rows):
    path.write_bytes(jsonl(rows))
    return path


def cases(name):
    return read_jsonl(CHECKOUT / "tests" / "cases" / f"{name}.jsonl")


def demo_rows():
    return [row for path in sorted(Path(demo.ARTICLES).iterdir()) for row in read_jsonl(path)]


def prose(seed, length=400, letters="abcdefghijklmnopqrstuvwxyz    "):
    """Text that shares next to nothing with that of another seed."""
    return " ".join("".join(random.Random(str(seed)).choices(letters, k=length)).split()) + "."


def story(name, **fields):
    return {
        "id": str(name),
        "link": f"https://news.example/{name}",
        "lang": "en",
        "title": prose(("title", name), 30),
        "content": prose(name),
    } | fields


def many_rows(copies):
    """The demo articles again and again, each round with links and a cipher of its own."""
    rows, letters = [], "etaoinsrhld" + "のにはをたがでてとし"
    for copy in range(copies):
        cipher = str.maketrans(letters, "".join(random.Random(copy).sample(letters, len(letters))))
        for row in demo_rows():
            texts = {name: row[name] for name in ("title", "description", "content") if row[name]}
            link = row["link"] and row["link"].replace(".example/", f".example/{copy}/")
            row |= {name: text.translate(cipher) for name, text in texts.items()}
            rows.append(row | {"id": f"{row['id']}-{copy}", "link": link})
    return rows


def in_parts(rows, count):
    """The rows with an unread field that makes them so many parts, which text would make dear."""
    spare = (count - 0.1) * CHUNK_BYTES - len(jsonl(row | {"pad": ""} for row in rows))
    return [row | {"pad": "." * int(spare / len(rows))} for row in rows]
