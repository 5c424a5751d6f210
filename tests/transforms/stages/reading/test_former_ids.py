"""Sources that release 0.1 misread, with the id that it gave their last row."""

import json

import duckdb
import pytest

from reading import read

RSS = "<rss version='2.0'><channel><language>{}</language><item>{}</item></channel></rss>".format
ATOM = '<feed xmlns="http://www.w3.org/2005/Atom"><entry>{}</entry></feed>'.format


def json_column(path):
    with duckdb.connect(path) as connection:
        connection.execute("CREATE TABLE a AS SELECT to_json('Wind and rain') AS content")


SOURCES = {
    "ampersand.rss": RSS("en", "<title>R&D at B&Q</title>"),
    "comment.rss": RSS("en", "<title>Bridge</title><description>Green <!-- a</description>"),
    "zone.rss": RSS("de", "<title>Zu</title><pubDate>14 Jul 2026 09:30:00 MEST</pubDate>"),
    "language.rss": RSS("en", "<title>船が出る</title>"),
    "all.rss": RSS("en", "<title>R&Dの船が出る</title><pubDate>1 Jul 2026 09:30 MET</pubDate>"),
    "link.atom": ATOM('<id>tag:7</id><link href="/7"/><title>Ferry</title>'),
    "order.csv": "title,date\nFirst,13/02/2026\nSecond,01/02/2026\n",
    "stray.csv": b"title\ncaf\xe9\n" + f"{'a' * 300_000}\nGrößere Züge\n".encode(),
    "seven.jsonl": json.dumps({"title": "雪です"}, ensure_ascii=False).encode("iso2022_jp"),
    "column.duckdb": json_column,
}
FORMER_IDS = {
    "ampersand.rss": "6efbe0b6db9979adbae220ec5eee3ec6",
    "comment.rss": "99dba540636d21ec1d08a62582577bf2",
    "zone.rss": "3153b840eeffc23c6586f79cf5ce9255",
    "language.rss": "07d968932703532de55a9b657027cd1e",
    "all.rss": "6e1ef462c9df6d9e69e7507482ad6e6a",
    "link.atom": "6b37a6e2f0507e2168251aea3a55a509",
    "order.csv": "4d544dc7bbe79e677ce3d33925812160",
    "stray.csv": "80db2cf0ae2e1250eb8eadd75a1a74a0",
    "seven.jsonl": "51a82dccb6831353672efc4132553ae2",
    "column.duckdb": "ae9b66bb91b5b04dee0b884ba14f51a9",
}


def written(folder, name):
    path, source = folder / name, SOURCES[name]
    if callable(source):
        source(path)
    else:
        path.write_bytes(source.encode() if isinstance(source, str) else source)
    return path


@pytest.mark.parametrize("name", SOURCES)
def test_a_corpus_knows_the_row_and_a_rebuild_mends_it(tmp_path, name):
    path, former = written(tmp_path, name), FORMER_IDS[name]
    new = read(path).records[-1]
    assert new.doc_id != former
    assert read(path, known=[former]).records[-1] == new._replace(doc_id=former)
    assert read(path, known=["0" * 32]).records[-1] == new


def test_a_spare_column_changes_no_id(tmp_path):
    with_them = read(tmp_path / "a.csv", "title,updated,id_feed\na,2026-03-01,7\n").records[0]
    assert with_them.published and with_them.feed
    assert with_them.doc_id == read(tmp_path / "a.csv", "title\na\n").records[0].doc_id
