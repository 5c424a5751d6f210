import gzip
import json
import sqlite3
from contextlib import closing

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.benchmarks.items import read_items
from newsmill.transforms.stages.reading.discover import discover
from newsmill.transforms.stages.reading.kinds import kind_or_plain_text
from support import jsonl

TEXTS = [
    "Which river, after the flood, runs past the old mill?",
    '"Wer öffnet die Brücke?", fragte sie; niemand wusste es.',
    "港の朝市が五年ぶりに開かれたのはいつですか。",
]
ROWS = [{"id": f"q-{n:012}", "question": text, "answer": "B"} for n, text in enumerate(TEXTS)]
QUOTED = ['"{}"'.format(text.replace('"', '""')) for text in TEXTS]
TABBED = "".join(f"{n}\t{text}\n" for n, text in enumerate(TEXTS)).encode()
FEED = "<rss version='2.0'><channel><title>Quiz</title>{}</channel></rss>"
FILES = {
    "a.txt": "\n".join(TEXTS).encode(),
    "windows.txt": "\r\n\r\n".join(TEXTS).encode("utf-8-sig"),
    "wide.txt": "\n".join(TEXTS).encode("utf-16"),
    "a.txt.gz": gzip.compress("\n".join(TEXTS).encode()),
    "test.de": "\n".join(TEXTS).encode(),
    "a.jsonl": jsonl(ROWS),
    "nested.jsonl": jsonl([{"n": 1, "choices": {"text": TEXTS}}]),
    "a.json": json.dumps(ROWS, indent=1).encode(),
    "a.csv": "\n".join(["id;prompt", *(f"{n};{x}" for n, x in enumerate(QUOTED))]).encode(),
    "headless.csv": "\n".join(f"{text},1,2,3,4,B" for text in QUOTED).encode(),
    "titled.csv": "\n".join(["Quiz,", ",", "id,prompt", *(f"1,{x}" for x in QUOTED), ","]).encode(),
    "gaps.csv": f"1,{QUOTED[0]},\n2,,{QUOTED[1]}\n3,{QUOTED[2]}\n".encode(),
    "headless.tsv": TABBED,
    "headless.tab": TABBED,
    "a.xml": FEED.format("".join(f"<item><title>{x}</title></item>" for x in TEXTS)).encode(),
}


def items(path, column="text"):
    [source] = discover([str(path)], "/elsewhere", SourceSettings(), kind_or_plain_text).found
    return [text for table in read_items(source) for text in table[column].to_pylist()]


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_file_gives_the_same_items(tmp_path, name):
    (path := tmp_path / name).write_bytes(FILES[name])
    assert items(path) == TEXTS


def test_tables_give_them_too(tmp_path):
    pq.write_table(pa.table({"choices": [TEXTS], "answer": [1]}), tmp_path / "a.parquet")
    with closing(sqlite3.connect(tmp_path / "a.db")) as db, db:
        db.execute("CREATE TABLE quiz (id, question, answer)")
        db.executemany("INSERT INTO quiz VALUES (:id, :question, :answer)", ROWS)
    assert items(tmp_path / "a.parquet") == items(tmp_path / "a.db") == TEXTS


def test_an_article_is_one_item_and_cleaned(tmp_path):
    row = {"title": "Tram", "content": "<p>Work starts &amp; ends in May.</p>", "q": TEXTS[0]}
    (path := tmp_path / "a.jsonl").write_bytes(b"\n" + jsonl([row]))
    assert items(path) == ["Tram\nWork starts & ends in May.", TEXTS[0]]
    assert items(path, "place") == ["line 2", "line 2, q"]


def test_a_file_without_text_is_refused(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,question\n")
    with pytest.raises(InputError, match="has no text"):
        items(path)


def test_a_broken_row_is_refused(tmp_path):
    (path := tmp_path / "a.jsonl").write_bytes(jsonl(ROWS) + b'{"question": "cut\n' + jsonl(ROWS))
    with pytest.raises(InputError, match="line 4 cannot be read"):
        items(path)
