import pytest

from newsmill.transforms.errors import InputError
from reading import read
from support import jsonl


def test_usual_names_in_any_spelling(tmp_path):
    row = {"URL": "u", "Summary": "s", "content:encoded": "c", "Language": "de", "pub date": "d"}
    assert read(tmp_path / "a.jsonl", jsonl([row])).fields == [
        {"link": "u", "description": "s", "content": "c", "lang": "de", "published": "d"}
    ]


def test_no_text_is_lost_to_an_empty_column_of_a_better_name(tmp_path):
    found = read(tmp_path / "a.csv", "content,body\na,b\n,c\n")
    assert found.fields == [{"content": "a"}, {"content": "c"}]
    assert "source.columns.content chooses" in found.warnings()


def test_settings_choose_move_and_drop_columns(tmp_path):
    columns = {"content": "Story", "description": "text", "id": ""}
    found = read(tmp_path / "a.csv", "id,story,content,text\n1,a,b,c\n", columns=columns)
    assert found.fields == [{"content": "a", "description": "c"}]
    assert "not read: content, id." in found.warnings()


def test_a_mapped_column_that_no_source_has_is_refused(tmp_path):
    found = read(tmp_path / "a.csv", "title,story\na,b\n", columns={"content": "storry"})
    with pytest.raises(InputError, match=r"no source has that column.*story"):
        found.warnings()


def test_json_without_a_text_column_is_refused(tmp_path):
    with pytest.raises(InputError, match="Its columns are: id, story"):
        read(tmp_path / "a.jsonl", jsonl([{"id": 1, "story": "a"}])).warnings()
