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
