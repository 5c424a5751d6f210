import json
import shutil

import pytest
from sentencepiece import SentencePieceProcessor

from made_up_corpus import MadeUpCorpus
from newsmill.sql.output import OutputFormat
from newsmill.sql.query import print_query
from newsmill.transforms.errors import InputError
from support import here, newsmill, query

SCRIPT = "-- two steps\nCREATE TABLE t AS SELECT '雪;' AS a;\nFROM t;\n"


@pytest.fixture
def run(capsys):
    def run(corpus, sql, output="csv"):
        print_query(str(corpus), sql, OutputFormat(output))
        return capsys.readouterr().out

    return run


@pytest.mark.slow
def test_a_script_comes_from_a_file_or_standard_input(corpus, tmp_path):
    (tmp_path / "q.sql").write_text(SCRIPT, "utf-8-sig")
    for arguments, text in [(["--file", tmp_path / "q.sql"], ""), ([], SCRIPT), (["-"], SCRIPT)]:
        done = newsmill("sql", corpus, *arguments, "--format=json", input=text)
        assert json.loads(done.stdout) == [{"a": "雪;"}]


def test_slips_on_the_command_line(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.sql").write_bytes("SELECT 'é'".encode("latin-1"))
    for arguments, words in [
        (["old.sql"], "--file old.sql"),
        (["--file", "old.sql"], "not UTF-8"),
        (["--file", "absent.sql"], "cannot be read"),
        (["--jsno"], "no option --jsno"),
    ]:
        assert words in here("sql", corpus, *arguments, status=2).stderr


def test_each_statement_with_rows_is_printed(corpus, run):
    script = 'SELECT 1 AS "Count"; SET threads = 1; PIVOT (SELECT 2 AS a) ON a USING sum(a)'
    assert run(corpus, script) == "Count\n1\n2\n2\n"


def test_an_older_version(tmp_path):
    MadeUpCorpus(tmp_path).add("en", 5).publish().add("en", 3).publish()
    count = "SELECT count(*) AS n FROM documents"
    assert query(tmp_path, count) == [(8,)]
    assert here("sql", tmp_path, count, "--version", 1, "--format=csv").stdout == "n\n5\n"
    assert "pruned" in here("stats", tmp_path, "runs", "--version", 3, status=2).stderr


def test_ids_become_pieces_and_text(corpus, model_file):
    model = SentencePieceProcessor(model_file=str(model_file))
    rows = query(
        corpus,
        """SELECT ids, ids_to_pieces(ids), ids_to_text(ids)
        FROM (SELECT input_ids[:nullif(n_chars % 7, 1) * 30] AS ids FROM documents)""",
    )
    assert {None, ()} < {None if ids is None else tuple(ids) for ids, _, _ in rows}
    for ids, pieces, text in rows:
        expected = (None, None) if ids is None else (model.id_to_piece(ids), model.decode(ids))
        assert (pieces, text) == expected


@pytest.mark.parametrize("ids", ["[-1]", "[5, 999999]", "[5, NULL]"])
def test_what_is_no_id_is_refused(corpus, run, ids):
    for function in ("ids_to_text", "ids_to_pieces"):
        with pytest.raises(InputError, match=r"^[^\n]*(not an id|NULL)[^\n]*$"):
            run(corpus, f"SELECT {function}({ids})")


@pytest.fixture
def copy(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    copy = shutil.copytree(corpus, tmp_path / "data" / "corpus")
    (copy / "shards").rename(tmp_path / "disk")
    (copy / "shards").symlink_to(tmp_path / "disk")
    (tmp_path / "link").symlink_to(copy)
    return copy


@pytest.mark.parametrize(
    "sql",
    [
        "COPY vocab TO 'data/corpus/manifest.json'",
        "SELECT '雪'; /* TO 'x' */ copy(SELECT 'a' SIMILAR TO 'b')to'link/manifest.json'(HEADER)",
        "COPY vocab TO '~/data/corpus/new.csv'",
        "COPY vocab TO 'file://{copy}/new.csv'",
        "COPY vocab TO 'disk/new.csv'",
        "COPY vocab TO 'data' (PARTITION_BY kind, OVERWRITE)",
        "COPY vocab TO ('link/' || 'manifest.json')",
        "EXPLAIN (ANALYZE) COPY vocab TO 'link/new.csv'",
        "PREPARE later AS COPY vocab TO 'link/new.csv'; EXECUTE later",
        "WITH a AS (COPY vocab TO 'link/new.csv') SELECT 1",
        "EXPORT DATABASE 'link'",
        "ATTACH IF NOT EXISTS DATABASE 'link/new.db' AS new",
        "DELETE FROM documents",
        "UPDATE vocab SET piece = ''",
    ],
)
def test_no_query_changes_the_corpus(copy, tmp_path, run, sql):
    def files():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    before = files()
    with pytest.raises(InputError, match=r"could change the corpus|single quotes|base table"):
        run(copy, sql.format(copy=str(copy).replace("'", "''")))
    assert files() == before


def test_files_elsewhere_can_be_written_and_read(copy, run):
    script = """
        COPY (SELECT id AS copy FROM vocab LIMIT 2) TO 'data/corpus.csv';
        ATTACH 'mine.db'; CREATE TABLE mine.ids AS FROM 'data/corpus.csv';
        DROP VIEW vocab; SELECT sum(copy) AS n FROM mine.ids"""
    assert run(copy, script) == "n\n1\n"
    assert query(copy, "FROM vocab LIMIT 1")
