import pytest

from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.discover import discover


def found(*arguments, out="/elsewhere", **options):
    return discover(list(map(str, arguments)), str(out), SourceSettings(**options))


def test_each_file_is_found_once_and_the_rest_is_named(tmp_path):
    for name in ("a.jsonl", "sub/[b].PARQUET", "notes.txt", "._a.jsonl", "out/x.parquet"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "z.jsonl").symlink_to(tmp_path / "a.jsonl")
    arguments = [tmp_path, tmp_path / "*.jsonl", tmp_path / "sub/[b].PARQUET"]
    sources = found(*arguments, out=tmp_path / "out")
    assert sources.names == list(map(str, arguments))
    assert [each.name for each in sources.found] == [f"{tmp_path}/a.jsonl", str(arguments[2])]
    assert sources.passed_over == [f"{tmp_path}/._a.jsonl", f"{tmp_path}/notes.txt"]


@pytest.mark.parametrize(("source", "out"), [("link", "real"), ("real", "link"), ("link", "link")])
def test_the_corpus_is_no_source_under_any_name(tmp_path, source, out):
    for name in ("real/a.jsonl", "real/out/newsmill-work/b.json", "disk/c.parquet"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    (tmp_path / "link").symlink_to(tmp_path / "real")
    (tmp_path / "real/out/shards").symlink_to(tmp_path / "disk")
    (tmp_path / "real/latest.json").symlink_to(tmp_path / "real/out/newsmill-work/b.json")
    for pattern in ("", "*"):
        sources = found(tmp_path / source / pattern, out=tmp_path / out / "out")
        assert [each.name for each in sources.found] == [f"{tmp_path}/{source}/a.jsonl"]
        assert not sources.passed_over


def test_the_first_bytes_decide_where_the_name_does_not(tmp_path):
    files = {
        "feed.xml": b"<!-- saved -->\n<rss version='2.0'>",
        "news.db": b"SQLite format 3\0",
        "news.db-wal": b"",
        "sitemap.xml": b"<urlset/>",
        "Thumbs.db": b"\xd0\xcf",
        "sheet.txt": "id\ttitle\n".encode("utf-16"),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    sources = found(tmp_path, tmp_path / "sheet.txt")
    assert [each.kind for each in sources.found] == ["feed", "SQLite", "CSV"]
    assert sources.passed_over == [f"{tmp_path}/Thumbs.db", f"{tmp_path}/sitemap.xml"]


def test_relative_sources_from_the_settings(tmp_path, monkeypatch):
    folder = tmp_path / "[2026]"
    folder.mkdir()
    (folder / "a.db").write_bytes(b"SQLite format 3\0")
    monkeypatch.chdir(folder)
    for path in ("*.db", "sqlite:///a.db", f"sqlite:///{folder}/a.db", f"sqlite://{folder}/a.db"):
        assert [each.name for each in found(paths=[path]).found] == [f"{folder}/a.db"]


def test_a_broken_link_is_refused(tmp_path):
    (tmp_path / "a.jsonl").touch()
    (tmp_path / "b.db").symlink_to(tmp_path / "unmounted")
    with pytest.raises(InputError, match=r"b\.db cannot be opened"):
        found(tmp_path)


def test_names_that_are_not_utf8(tmp_path):
    (tmp_path / "a.jsonl").touch()
    (tmp_path / "caf\udce9.txt").touch()
    assert found(tmp_path).passed_over == [f"{tmp_path}/caf\\xe9.txt"]
    (tmp_path / "caf\udce9.jsonl").touch()
    with pytest.raises(InputError, match="not UTF-8"):
        found(tmp_path)
