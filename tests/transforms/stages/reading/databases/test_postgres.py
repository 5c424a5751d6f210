import os
import signal
from contextlib import closing

import pytest

from newsmill.transforms.errors import InputError, NewsmillError
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.discover import discover
from newsmill.transforms.stages.reading.readers.databases import postgres as reader
from newsmill.transforms.stages.reading.readers.databases import postgres_link
from newsmill.transforms.stages.reading.units import chunks, read_plan
from postgres import *  # noqa: F403
from postgres import PASSWORD
from reading import read

pytestmark = pytest.mark.slow

ITEMS = """CREATE TABLE items AS SELECT n AS id, 'en' AS lang, repeat(md5(n::text), 9) AS title
    FROM generate_series(1, 3000) AS n"""
OURS = "FROM pg_stat_activity WHERE application_name = 'newsmill' AND datname = current_database()"


def passing_fault(match):
    return pytest.raises(NewsmillError, match=match, check=lambda e: not isinstance(e, InputError))


@pytest.fixture
def items(database, monkeypatch):
    monkeypatch.setattr(reader, "RANGE_BYTES", 200_000)
    database.execute(ITEMS)
    return database


def test_all_ranges_see_one_snapshot_while_a_crawler_writes(items):
    quiet = read(items.url)
    assert len(quiet.chunks) > 2
    assert [record.id for record in quiet.records] == [str(n) for n in range(1, 3001)]

    def crawl(number):
        items.execute(
            f"UPDATE items SET title = 'edited' WHERE id % 7 = {number}",
            f"DELETE FROM items WHERE id % 11 = {number}",
            "INSERT INTO items VALUES (0, 'en', 'new')",
            "VACUUM items",
        )

    assert read(items.url, before_unit=crawl).digests == quiet.digests
    assert "new" in read(items.url).titles
    assert "s3cr" not in repr(quiet.chunks)


def test_the_table_cannot_be_emptied_under_the_snapshot(items):
    def truncate(number):
        with pytest.raises(Exception, match="could not obtain lock"):
            items.execute("DO $$ BEGIN LOCK items NOWAIT; TRUNCATE items; END $$")

    assert len(read(items.url, before_unit=truncate).rows) == 3000


def test_partitions_views_and_queries(items):
    items.execute(
        'CREATE SCHEMA "Old"',
        'CREATE TABLE "Old"."All" (LIKE items) PARTITION BY HASH (id)',
        *(
            f'CREATE TABLE p{n} PARTITION OF "Old"."All" FOR VALUES WITH (MODULUS 2, REMAINDER {n})'
            for n in (0, 1)
        ),
        'INSERT INTO "Old"."All" SELECT * FROM items',
        "CREATE VIEW seen AS SELECT * FROM items",
    )
    expected = sorted(read(items.url, table="items").records)
    for options in ({"table": "old.all"}, {"table": "seen"}, {"query": "TABLE items; -- all"}):
        assert sorted(read(items.url, **options).records) == expected


def test_rights_to_some_columns_are_enough(items):
    items.execute(
        f"CREATE ROLE guest LOGIN PASSWORD '{PASSWORD}'",
        "ALTER TABLE items ADD secret TEXT",
        "GRANT SELECT (id, lang, title) ON items TO guest",
    )
    guest = items.url.replace("reader", "guest")
    assert [record.id for record in read(guest).records] == [str(n) for n in range(1, 3001)]
    with pytest.raises(InputError, match=r"permission denied.*\nGrant the user SELECT"):
        read(guest, columns={"content": "secret"})


def test_a_bad_byte_costs_only_its_row(postgres):
    database = postgres.new_database("ENCODING SQL_ASCII TEMPLATE template0")
    database.execute(
        r"CREATE TABLE items AS SELECT unnest(ARRAY['雪', E'caf\xe9', 'café']) AS title",
        r"DO $$ BEGIN EXECUTE E'ALTER TABLE items ADD r\xe9sum\xe9 TEXT'; END $$",
    )
    found = read(database.url)
    assert found.titles == ["雪", "café"]
    assert "table items, row 2: title is not UTF-8" in found.warnings()


def test_another_encoding_is_converted(postgres):
    database = postgres.new_database("ENCODING EUC_JP TEMPLATE template0")
    database.execute(r"CREATE TABLE items AS SELECT E'\xc0\xe3' AS title")
    assert read(database.url, query="SELECT title FROM items WHERE title = '雪'").titles == ["雪"]


def test_an_address_without_a_host_finds_the_systems_socket(database, monkeypatch):
    server, query = database.server, "SELECT 'a' AS title"
    address = database.url.replace("127.0.0.1", "")
    monkeypatch.setattr(postgres_link, "SOCKET_FOLDER", str(server.folder))
    assert read(address, query=query).titles == ["a"]
    monkeypatch.setenv("PGHOST", str(server.folder / "elsewhere"))
    with passing_fault("elsewhere"):
        read(address, query=query)


def test_its_own_types(database):
    database.execute(
        "CREATE TYPE tongue AS ENUM ('ja')",
        """CREATE TABLE items AS SELECT md5('')::uuid AS id, 'ja'::tongue AS lang,
            convert_to('雪', 'UTF8') AS body, 1.50::numeric AS feed, 'a'::char(5) AS title,
            '2026-03-01 09:00+09'::timestamptz AS published_at, ARRAY[point(1, 2)] AS tags""",
    )
    (record,) = read(database.url).records
    assert record.id == "d41d8cd9-8f00-b204-e980-0998ecf8427e"
    assert (record.lang, record.content, record.feed, record.title) == ("ja", "雪", "1.50", "a")
    assert str(record.published) == "2026-03-01 00:00:00"


def test_a_huge_value_stays_on_the_server(database):
    query = "SELECT repeat('x', 17000000) || n AS title FROM generate_series(1, 2) AS n"
    found = read(database.url, query=query, max_article_bytes=1000)
    assert [each.reason for each in found.rejections] == ["too_long"] * 2
    assert len({each.doc_id for each in found.rejections}) == 2
    assert sum(chunk.n_bytes for chunk in found.chunks) < 10_000


def test_passwords(items, monkeypatch, tmp_path):
    query = {"query": "SELECT 'a' AS title"}
    assert read(items.name.replace("@", f":{PASSWORD}@"), **query).titles == ["a"]
    with pytest.raises(InputError, match=r"(?s)no password.*PGPASSWORD"):
        read(items.name)
    with pytest.raises(InputError, match=r"(?s)authentication failed.*PGPASSWORD") as refusal:
        read(items.name.replace("@", ":wr@ng%zz@"))
    assert "ng%" not in str(refusal.value)
    (tmp_path / "pgpass").touch(0o600)
    (tmp_path / "pgpass").write_text(f"127.0.0.1:*:*:reader:{PASSWORD}\n")
    assert read(items.name, **query).titles == ["a"]
    (tmp_path / "pgpass").unlink()
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert read(items.name, **query).titles == ["a"]


def test_wrong_input_is_not_worth_another_try(items):
    items.execute("CREATE SEQUENCE numbers")
    for options, message in [
        ({"table": "item"}, "no table item. .*: public.items"),
        ({"query": "SELECT title FROM nothing"}, "does not exist"),
        ({"query": "SELEC 1"}, "syntax error"),
        ({"query": "SELECT 1 / (2999 - id) AS title FROM items"}, "division by zero"),
        ({"query": "SELECT nextval('numbers') AS title"}, "read-only"),
    ]:
        with pytest.raises(InputError, match=message) as refusal:
            read(items.url, **options)
        assert "password" not in str(refusal.value)
    with pytest.raises(InputError, match=r"does not exist\nCheck the address\.$"):
        read(items.url + "x")


def test_a_server_that_is_down_is_a_passing_fault(database):
    database.server.stop()
    try:
        with passing_fault("not available"):
            read(database.url)
    finally:
        database.server.start()


def test_a_lost_snapshot_is_a_passing_fault(items):
    with passing_fault("snapshot"):
        read(
            items.url,
            before_unit=lambda _: items.execute(f"SELECT pg_terminate_backend(pid, 9000) {OURS}"),
        )


@pytest.mark.parametrize(
    ("sent", "message"), [(signal.SIGTERM, "not available"), (signal.SIGSTOP, "sent nothing")]
)
def test_a_stream_that_breaks_or_freezes_is_a_passing_fault(database, sent, message):
    query = "SELECT repeat('x', 10000) AS title FROM generate_series(1, 50000)"
    settings = SourceSettings(query=query, timeout_seconds=3)
    with (
        read_plan(discover([database.url], "/elsewhere", settings), settings, {}) as plan,
        closing(chunks(plan.units[0], settings)) as stream,
    ):
        next(stream)
        [(backend,)] = database.execute(f"SELECT pid {OURS} AND state = 'active'")
        os.kill(backend, sent)
        try:
            with passing_fault(message):
                sum(1 for _ in stream)
        finally:
            if sent == signal.SIGSTOP:
                os.kill(backend, signal.SIGCONT)
