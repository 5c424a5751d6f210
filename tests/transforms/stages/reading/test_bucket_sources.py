import sqlite3
from contextlib import closing

import pytest

import s3
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.discover import discover
from support import story, write_jsonl

pytestmark = pytest.mark.slow

NAMES = ("a.jsonl", "b[1].jsonl", "notes.txt", ".hidden.jsonl", "x/c.jsonl", "x/y/d.jsonl")


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    for name in (*NAMES, "x/.git/e.jsonl", "xx/f.jsonl", "out/g.jsonl"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_jsonl(folder / name, [story(name)])
    address = s3.upload(folder, s3.new_bucket())
    for marker in ("x/", "x/y/"):
        s3.server().put_object(Bucket=address.removeprefix("s3://"), Key=marker)
    return str(folder), address


@pytest.mark.parametrize(
    "name",
    ["", "x", "x/", "a.jsonl", "notes.txt", "b[1].jsonl", "*.jsonl", "**/*.jsonl", "x*", "?/*/*"],
)
def test_an_address_names_what_a_path_would(places, name):
    def named(root):
        sources = discover([f"{root}/{name}"], f"{root}/out", SourceSettings())
        return (
            [(each.name.removeprefix(root), each.kind) for each in sources.found],
            [each.removeprefix(root) for each in sources.passed_over],
        )

    assert named(places[1]) == named(places[0])


@pytest.mark.parametrize("name", ["missing", "*.csv", "a"])
def test_an_address_that_names_nothing_is_refused(places, name):
    with pytest.raises(InputError, match="does not exist"):
        discover([f"{places[1]}/{name}"], "/out", SourceSettings())


def test_a_database_in_a_bucket_is_refused_with_the_way_out(tmp_path):
    with closing(sqlite3.connect(tmp_path / "feeds.db")) as database:
        database.execute("CREATE TABLE articles (content)")
    with pytest.raises(InputError, match=r"SQLite database.*Download it"):
        discover([s3.upload(tmp_path, s3.new_bucket())], "/out", SourceSettings())
