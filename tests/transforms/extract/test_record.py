from datetime import datetime

import pytest

from newsmill.transforms.extract.record import identify
from newsmill.transforms.extract.values import timestamp
from newsmill.transforms.sources.rows import Row


def doc_id(**fields):
    return identify(Row(1, fields))


def test_ids_are_pinned():
    """A stored corpus knows by its ids which rows it has seen."""
    assert (
        doc_id(id="1", link="https://a.example/1", title="雪") == "a261df166ab33f99bd2d9a0834412703"
    )


def test_text_that_moves_between_fields_is_another_row():
    assert doc_id(title="ab", content="c") != doc_id(title="a", content="bc")


@pytest.mark.parametrize(
    "raw",
    [
        "2026-03-01T09:00:00+09:00",
        "2026-03-01",
        "2026-03-01 00:00:00Z",
        "Sun, 01 Mar 2026 09:00:00 +09:00",
        "1 Mar 2026 09:00 GMT+0900",
        "Sat, 28 Feb 2026 19:00:00 EST",
        "1772323200",
        "1772323200000",
    ],
)
def test_dates(raw):
    assert timestamp(raw) == datetime(2026, 3, 1)


@pytest.mark.parametrize(
    "raw",
    [
        "01/03/2026",
        "soon",
        "202603011200",
        "March 3, 2026 9:30 PM",
        "3 Mar 2026 09:30:00 JST",
        " ",
        "0001-01-01T00:00+09:00",
    ],
)
def test_unreadable_dates_are_not_guessed(raw):
    assert timestamp(raw) is None
