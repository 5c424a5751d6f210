import pytest

from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.columns import FIELDS
from newsmill.transforms.stages.reading.counts import SourceCounts, checked_total
from newsmill.transforms.stages.reading.records import identified
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.stages.reading.rows import Row
from reading import read
from support import jsonl

WHOLE = dict(zip(FIELDS, ["1", "u", "ja", "雪", "d", "c", "2026-03-01", "f", "val"], strict=True))


def doc_id(**fields):
    return identified([RowTable.of_rows([Row(1, fields)])])["doc_id"][0].as_py()


def test_ids_are_pinned():
    """A stored corpus knows by its ids which rows it has seen."""
    assert doc_id(**WHOLE) == "b530226cba46103e6f1b727697b49743"


def test_every_field_counts_by_its_value():
    others = {doc_id(**WHOLE | {name: "2027-01-01"}) for name in FIELDS}
    assert len(others - {doc_id(**WHOLE)}) == len(FIELDS)
    spelled = {"id": "1.0", "lang": "jpn", "published": "1772323200500", "split": "Validation"}
    assert doc_id(**WHOLE | spelled) == doc_id(**WHOLE)


def test_text_that_moves_between_fields_is_another_row():
    assert doc_id(title="ab", content="c") != doc_id(title="a", content="bc")


def test_the_limit_is_in_bytes(tmp_path):
    rows = [{"title": "x" * 30}, {"title": "雪" * 10}, {"id": 1, "title": "雪" * 10}]
    found = read(tmp_path / "a.jsonl", jsonl(rows), max_article_bytes=30)
    assert [(each.id, each.reason) for each in found.rejections] == [("1", "too_long")]


def test_languages_are_detected_and_chosen(tmp_path):
    rows = [
        {"title": "船が出る"},
        {"title": "Le bac part", "lang": "fr"},
        {"title": "Die Fähre fährt heute nicht."},
        {"title": "<br>"},
    ]
    found = read(tmp_path / "a.jsonl", jsonl(rows), languages=["Japanese"])
    assert [record.lang for record in found.records] == ["ja", "und"]
    assert [(each.lang, each.reason) for each in found.rejections] == [
        ("fr", "language"),
        ("de", "language"),
    ]


def test_an_unreadable_date_costs_no_article(tmp_path):
    found = read(tmp_path / "a.jsonl", jsonl([{"title": "a", "published": "soon"}]))
    assert found.titles == ["a"]
    assert "unreadable: 1, such as 'soon'" in found.warnings()


def test_rows_seen_before_count_towards_the_share_of_broken_ones(tmp_path):
    good = jsonl([{"title": "a", "lang": "en"}])
    assert "Malformed rows: 5." in read(tmp_path / "a.jsonl", good + b"?\n" * 5).warnings()
    found = read(tmp_path / "a.jsonl", good + b"?\n" * 6)
    with pytest.raises(InputError, match=r"(?s)6 of the 7 rows.*line 2"):
        found.warnings()
    earlier = SourceCounts()
    earlier.count_rows(RowTable.of_rows(found.rows[:1] * 593))
    parts = [found.by_source, dict.fromkeys(found.by_source, earlier)]
    assert checked_total(parts, SourceSettings()).rows == 600
