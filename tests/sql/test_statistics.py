from collections import Counter

import pytest

from made_up_corpus import MadeUpCorpus
from newsmill.sql import connect
from newsmill.sql.statistics import statistics
from support import query


def statistic(corpus, name):
    with connect(corpus) as connection:
        return connection.sql(statistics()[name]).to_arrow_table().to_pylist()


@pytest.mark.parametrize("name", ["feeds", "growth", "languages", "months", "splits", "tokens"])
def test_tokens_add_up(corpus, name):
    rows = statistic(corpus, name)
    totals = tuple(sum(row[column] for row in rows) for column in ("documents", "tokens"))
    assert [totals] == query(corpus, "SELECT sum(documents), sum(tokens) FROM shards")


def test_drops_add_up(corpus):
    rows = statistic(corpus, "drops")
    assert list(rows[0]) == ["reason", "lang", "feed", "dropped"]
    assert [(sum(row["dropped"] for row in rows),)] == query(corpus, "SELECT dropped FROM runs")


def test_the_commonest_and_the_unused_pieces(corpus):
    documents = query(corpus, "SELECT lang, input_ids FROM documents")
    japanese = Counter(each for lang, ids in documents if lang == "ja" for each in ids)
    listed = [
        (row["id"], row["uses"]) for row in statistic(corpus, "pieces") if row["lang"] == "ja"
    ]
    assert listed == sorted(japanese.items(), key=lambda pair: (-pair[1], pair[0]))[:25]
    unused = {each for (each,) in query(corpus, "SELECT id FROM vocab")}
    unused -= {each for _, ids in documents for each in ids}
    assert [row["id"] for row in statistic(corpus, "unused")] == sorted(unused)


def test_growth_has_a_row_for_a_run_that_added_nothing(tmp_path):
    MadeUpCorpus(tmp_path).add("en", 5).publish().publish().add("ja", 3).publish()
    rows = statistic(tmp_path, "growth")
    assert [(row["documents"], row["total_documents"]) for row in rows] == [(5, 5), (0, 5), (3, 8)]


def test_growth_remembers_the_runs_before_a_rebuild(corpus):
    def run(number, kind, kept, *tokens):
        return number, kind, kept, {f"l{at}": {"tokens": n} for at, n in enumerate(tokens)}

    runs = [run(1, "first", 5, 30, 20), run(2, "add", 2, 20), run(3, "retrain", 1, 60)]
    runs += [
        run(4, "add", 0),
        run(5, "rebuild", 7, 55),
        run(6, "rebuild", 2, 9),
        run(7, "add", 1, 4),
    ]
    with connect(corpus) as connection:
        connection.execute("CREATE TABLE t AS SELECT run, kind, kept, fit, finished FROM runs")
        connection.execute("DROP VIEW runs; CREATE TABLE runs AS FROM t LIMIT 0")
        connection.executemany("INSERT INTO runs VALUES (?, ?, ?, ?, NULL)", runs)
        held = "FROM (VALUES (6, 4), (6, 5), (7, 4)) AS held(run, n_tokens)"
        connection.execute(f"CREATE OR REPLACE VIEW documents AS {held}")
        assert [row[3:] for row in connection.sql(statistics()["growth"]).fetchall()] == [
            (5, 50, 5, 50),
            (2, 20, 7, 70),
            (1, -10, 8, 60),
            (0, 0, 8, 60),
            (-1, -5, 7, 55),
            (-5, -46, 2, 9),
            (1, 4, 3, 13),
        ]


def test_drift_starts_anew_with_each_tokenizer(corpus):
    def fit(tokens):
        return {"ja": {"documents": 1, "chars": 1000, "tokens": tokens, "byte_tokens": 10}}

    chose, kept = {"compare": 1.0, "tokenize": 1.0}, {"tokenize": 1.0}
    runs = [(1, "first", chose, fit(400)), (2, "add", kept, None), (3, "add", kept, fit(500))]
    runs += [(4, "add", kept, fit(0)), (5, "retrain", chose, fit(250))]
    runs += [(6, "rebuild", kept, fit(500)), (7, "rebuild", chose, fit(200))]
    with connect(corpus) as connection:
        connection.execute("CREATE TABLE t AS SELECT run, kind, seconds, fit FROM runs")
        assert connection.sql("SELECT seconds['compare'] > 0 FROM t").fetchall() == [(True,)]
        connection.execute("DROP VIEW runs; CREATE TABLE runs AS FROM t LIMIT 0")
        connection.executemany("INSERT INTO runs VALUES (?, ?, ?, ?)", runs)
        assert connection.sql(statistics()["drift"]).fetchall() == [
            (1, "ja", 1, 2.5, 0, 2.5),
            (3, "ja", 1, 2, -20, 2),
            (5, "ja", 1, 4, 0, 4),
            (6, "ja", 1, 2, -50, 2),
            (7, "ja", 1, 5, 0, 5),
        ]
