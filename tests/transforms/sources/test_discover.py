import pytest

from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.sources.discover import discover


def test_each_file_is_found_once_and_the_rest_is_named(tmp_path):
    for name in ("a.jsonl", "sub/[b].PARQUET", "notes.txt", "._a.jsonl", "out/x.parquet"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "z.jsonl").symlink_to(tmp_path / "a.jsonl")
    sources = [tmp_path, tmp_path / "*.jsonl", tmp_path / "sub/[b].PARQUET"]
    found = discover(list(map(str, sources)), str(tmp_path / "out"), SourceSettings())
    assert found.files == [f"{tmp_path}/a.jsonl", f"{tmp_path}/sub/[b].PARQUET"]
    assert found.passed_over == [f"{tmp_path}/._a.jsonl", f"{tmp_path}/notes.txt"]


def test_a_broken_link_is_refused(tmp_path):
    (tmp_path / "a.jsonl").touch()
    (tmp_path / "b.jsonl").symlink_to(tmp_path / "unmounted")
    with pytest.raises(InputError, match=r"b\.jsonl cannot be opened"):
        discover([str(tmp_path)], "/elsewhere", SourceSettings())


def test_an_address_is_refused_without_its_password():
    with pytest.raises(InputError) as refusal:
        discover(["postgresql://me:secret@db.example/news"], "/elsewhere", SourceSettings())
    assert "secret" not in str(refusal.value)


def test_names_that_are_not_utf8(tmp_path):
    (tmp_path / "a.jsonl").touch()
    (tmp_path / "caf\udce9.txt").touch()
    assert discover([str(tmp_path)], "/elsewhere", SourceSettings()).passed_over == [
        f"{tmp_path}/caf\\xe9.txt"
    ]
    (tmp_path / "caf\udce9.jsonl").touch()
    with pytest.raises(InputError, match="not UTF-8"):
        discover([str(tmp_path)], "/elsewhere", SourceSettings())
