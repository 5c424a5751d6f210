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

    runs = [(1, "first", fit(400)), (2, "add", None), (3, "add", fit(500)), (4, "add", fit(0))]
    runs += [(5, "retrain", fit(250))]
    with connect(corpus) as connection:
        connection.execute("DROP VIEW runs; CREATE TABLE runs (run INT, kind TEXT, fit JSON)")
        connection.executemany("INSERT INTO runs VALUES (?, ?, ?)", runs)
        assert connection.sql(statistics()["drift"]).fetchall() == [
            (1, "ja", 1, 2.5, 0, 2.5),
            (3, "ja", 1, 2, -20, 2),
            (5, "ja", 1, 4, 0, 4),
        ]
