import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import duckdb
import pytest

from newsmill.transforms.errors import InputError
from postgres import *  # noqa: F403
from reading import read

pytestmark = pytest.mark.slow


@pytest.fixture(params=["postgresql", "sqlite", "duckdb"])
def table(request, tmp_path):
    """The source, and a function that changes it."""
    if request.param == "postgresql":
        database = request.getfixturevalue("database")
        source, execute = database.url, database.execute
    else:
        source = tmp_path / "a.db"

        def execute(statement):
            with closing((sqlite3 if request.param == "sqlite" else duckdb).connect(source)) as to:
                to.execute(statement)
                to.commit()

    execute("CREATE TABLE items (n BIGINT, seen TIMESTAMPTZ, title TEXT)")
    return source, lambda rows: execute(f"INSERT INTO items VALUES {rows}"), execute


@pytest.mark.parametrize(("column", "overlap"), [("N", 10), ("seen", 3600)])
def test_new_late_and_unmarked_rows_are_read(table, column, overlap):
    source, insert, _ = table
    options = {"watermark": column, "watermark_overlap": overlap}
    empty = read(source, **options)
    insert("(1, '2020-03-01 20:00:00+09:00', 'old'), (100, '2020-03-01T12:00:01Z', 'last')")
    first = read(source, watermarks=empty.watermarks, **options)
    assert first.titles == ["old", "last"]
    assert f"Fields that were not read: {'seen' if column == 'N' else 'n'}." in first.warnings()
    insert(
        "(90, '2020-03-01 06:00:01-05:00', 'late'), (101, '2020-03-02', 'new'), (NULL, NULL, '?')"
    )
    second = read(source, watermarks=first.watermarks | {"other": "7"}, **options)
    assert second.titles == ["last", "late", "new", "?"]
    # A run's marks say which databases it read, and so whose held-back rows it took.
    assert "other" not in second.watermarks
    assert "late" not in read(source, watermarks=second.watermarks, **options).titles
    assert len(read(source, watermarks=second.watermarks).titles) == 5


def test_a_mark_that_no_longer_fits_gives_a_full_scan(table):
    source, insert, execute = table
    insert("(1, NULL, 'a'), (2, NULL, 'b'), (9, NULL, 'c')")
    options = {"watermark": "n", "watermark_overlap": 0}
    marks = read(source, **options).watermarks
    assert len(read(source, watermarks=marks, query="SELECT * FROM items", **options).rows) == 3
    execute("DELETE FROM items WHERE n = 9")
    assert read(source, watermarks=marks, **options).titles == ["a", "b"]


def test_a_row_from_the_future_hides_nothing(table):
    source, insert, _ = table
    insert("(1, '2999-01-01', 'a')")
    marks = read(source, watermark="seen").watermarks
    insert(f"(2, '{datetime.now(UTC)}', 'b')")
    assert read(source, watermarks=marks, watermark="seen").titles == ["a", "b"]


def test_an_unfit_column_is_refused(table):
    source, insert, _ = table
    insert("(1, NULL, 'a')")
    with pytest.raises(InputError, match="no column m "):
        read(source, watermark="m")
    with pytest.raises(InputError, match="numbers or times"):
        read(source, watermark="title")
