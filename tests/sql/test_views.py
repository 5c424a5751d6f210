import json
import os
import shutil

import pytest
from sentencepiece import SentencePieceProcessor

from damage import forge_manifest
from newsmill.sql import connect
from newsmill.sql.statistics import statistics
from newsmill.transforms.errors import InputError, NewsmillError
from support import contents, demo_rows, here, newsmill, query


@pytest.fixture
def copy(corpus, tmp_path):
    return shutil.copytree(corpus, tmp_path / "moved")


def test_a_moved_corpus_reads_the_same(corpus, copy):
    assert contents(copy) == contents(corpus)


def test_a_query_without_ids_opens_no_shard(corpus, copy):
    shutil.rmtree(copy / "shards")
    sql = "SELECT * EXCLUDE (input_ids) FROM documents ORDER BY doc_id"
    assert query(copy, sql) == query(corpus, sql)
    assert "is missing" in newsmill("sql", copy, "SELECT input_ids FROM documents", status=1).stderr


@pytest.mark.parametrize(
    "rest",
    [
        "WHERE n_chars % 3 = 0",
        "ORDER BY hash(doc_id) LIMIT 40",
        "USING SAMPLE 50 (reservoir, 1)",
        "SEMI JOIN dropped ON duplicate_of = documents.doc_id",
        "WHERE list_contains(input_ids, 3)",
    ],
)
def test_ids_stay_with_their_text(corpus, model_file, rest):
    model = SentencePieceProcessor(model_file=str(model_file))
    rows = query(corpus, f"SELECT text, input_ids FROM documents {rest}")
    assert rows and all(ids == model.encode(text) for text, ids in rows)


def test_a_shard_of_other_documents_is_noticed(copy):
    english, german = (next(copy.glob(f"shards/train/{lang}/*")) for lang in ("en", "de"))
    shutil.copy(german, english)
    forge_manifest(copy, json.loads((copy / "manifest.json").read_text()))
    done = newsmill("sql", copy, "SELECT input_ids FROM documents", status=1)
    assert "does not match" in done.stderr


def test_vocab_is_the_models(corpus, model_file):
    model = SentencePieceProcessor(model_file=str(model_file))
    pieces = query(corpus, "SELECT id, piece FROM vocab ORDER BY id")
    assert pieces == [(each, model.id_to_piece(each)) for each in range(len(model))]
    assert query(corpus, "SELECT count(*) FROM vocab WHERE kind = 'byte'") == [(256,)]
    assert (corpus / "tokenizer/tokenizer.vocab").read_bytes().count(b"\n") == len(model)


def test_runs(corpus):
    sql = (
        "SELECT rows_in, kept, dropped, settings.split.val::DOUBLE, seconds['train'] > 0 FROM runs"
    )
    documents, dropped, _ = contents(corpus)
    assert query(corpus, sql) == [(len(demo_rows()), len(documents), len(dropped), 0.1, True)]


def test_every_listed_statistic_answers(corpus):
    listed = json.loads(here("stats", corpus, "--format", "json").stdout)
    assert [row["name"] for row in listed] == list(statistics())
    empty = {name for name, sql in statistics().items() if not query(corpus, sql)}
    assert empty <= {"benchmarks", "boilerplate", "drift", "filters", "masks"}
    tokens = json.loads(here("stats", corpus, "tokens", "--format", "json").stdout)
    assert [(sum(row["tokens"] for row in tokens),)] == query(
        corpus, "SELECT sum(len(input_ids)) FROM documents"
    )


def test_wrong_queries_are_usage_errors(corpus):
    done = here("sql", corpus, "SELECT txt FROM documents", "--format", "json", status=2)
    assert "txt" in done.stderr and not done.stdout
    assert "is empty" in here("sql", corpus, "/* only this */;", status=2).stderr
    assert "Choose from" in here("stats", corpus, "nothing", status=2).stderr


def test_a_query_may_open_with_a_comment_and_prints_utf8_in_any_locale(corpus):
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = newsmill(
        "sql", corpus, "-- snow\nSELECT chr(38634) AS a", "--format=csv", env=ascii_only
    )
    assert done.stdout == "a\n雪\n"


def test_what_is_no_readable_corpus_is_refused(copy, tmp_path):
    with pytest.raises(InputError, match="holds no corpus"):
        connect(tmp_path)
    next(copy.glob("documents/train/ja/*")).unlink()
    with pytest.raises(NewsmillError, match=r"train/ja/.* is missing"):
        connect(copy)
    (copy / "manifest.json").write_text('{"versions": {"format": 99}}')
    with pytest.raises(InputError, match="Upgrade newsmill"):
        connect(copy)
    (copy / "manifest.json").write_text("[]")
    with pytest.raises(InputError, match="damaged"):
        connect(copy)
