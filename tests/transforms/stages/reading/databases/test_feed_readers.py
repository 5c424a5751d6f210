"""The tables of feed readers, reduced to the columns that matter."""

import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from postgres import *  # noqa: F403
from reading import read

SCHEMAS = {
    "Miniflux": """
        CREATE TABLE feeds (id int, title text, description text);
        CREATE TABLE entries (user_id int, feed_id int, hash text, published_at timestamptz,
            title text, url text, content text, created_at timestamptz);
        INSERT INTO entries VALUES (1, 7, 'h', '2026-03-01 00:00+00', 'Ferry', 'u', 'c', NULL)""",
    "FreshRSS": """
        CREATE TABLE feed (id int, name text, description text);
        CREATE TABLE entrytmp (guid text, title text, content text, date int, id_feed int);
        CREATE TABLE entry (guid text, title text, content text, date int, id_feed int);
        INSERT INTO entry VALUES ('g', 'Ferry', 'c', 1772323200, 7)""",
    "Tiny Tiny RSS": """
        CREATE TABLE ttrss_feeds (id int, title text);
        CREATE TABLE ttrss_entries (id int, title text, guid text, updated timestamp, content text);
        CREATE TABLE ttrss_user_entries (ref_id int, feed_id int);
        INSERT INTO ttrss_entries VALUES (3, 'Ferry', 'g', '2026-03-01 00:00:00', 'c');
        INSERT INTO ttrss_user_entries VALUES (3, 9), (3, 7), (4, 1)""",
    "Newsboat": """
        CREATE TABLE rss_feed (rssurl text, title text);
        CREATE TABLE rss_item (guid text, title text, feedurl text, pubDate int, content text);
        INSERT INTO rss_item VALUES ('g', 'Ferry', '7', 1772323200, 'c')""",
}


def check(found):
    labels = [(each.title, each.feed, each.published) for each in found.records]
    assert labels == [("Ferry", "7", datetime(2026, 3, 1))]


@pytest.mark.parametrize("program", SCHEMAS)
def test_in_sqlite(tmp_path, program):
    with closing(sqlite3.connect(tmp_path / "a.db")) as connection:
        connection.executescript(SCHEMAS[program])
    check(read(tmp_path / "a.db"))


@pytest.mark.slow
@pytest.mark.parametrize("program", ["Miniflux", "Tiny Tiny RSS"])
def test_in_postgresql(database, program):
    database.execute(*SCHEMAS[program].split(";"))
    check(read(database.url))


@pytest.mark.slow
def test_a_table_that_may_not_be_read_is_not_joined(database):
    grants = ("CREATE ROLE entries_only", "GRANT SELECT ON ttrss_entries TO entries_only")
    database.execute(*SCHEMAS["Tiny Tiny RSS"].split(";"), *grants)
    found = read(f"{database.url}?options=-crole%3Dentries_only")
    assert [(each.title, each.feed) for each in found.records] == [("Ferry", None)]
