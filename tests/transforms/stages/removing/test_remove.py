import gzip
import json
import shutil
from unittest.mock import patch

import pyarrow.parquet as pq
import pytest

from damage import snapshot, tallies_as_text
from newsmill.sql import connect
from newsmill.transforms.corpus.manifest import read_manifest
from newsmill.transforms.errors import InputError
from newsmill.transforms.loader import Loader
from newsmill.transforms.stages.removing import erase
from support import CHECKOUT, contents, here, prose, query, run_here, story, write_jsonl

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("warm_workers")]

SECRET = story(
    "secret",
    title="Zugzwang at the quay",
    content=f"<p>Zugzwang {prose('secret', 900)}</p><p>Read more: Zugzwang</p>",
    feed="port",
    split="train",
)
FIRST = [
    SECRET,
    SECRET | {"id": "short", "content": SECRET["content"][:500]},
    *(story(name, feed="port", split="train") for name in ("a", "b")),
    *(story(name, feed="spam", split="train") for name in ("x", "y")),
    story("held out", feed="port", split="val"),
]
SECOND = [story("c", feed="port", split="train")]
LATER = [
    SECRET | {"id": "syndicated", "link": "https://other.example/1", "feed": "other"},
    SECRET | {"id": "edited", "link": "https://other.example/2", "title": "At the quay"},
    story("z", feed="spam"),
    story("d", feed="port"),
]
SHAPE = {"seq_len": 16, "batch_size": 2}


def add(out, rows, *options):
    return run_here(write_jsonl(out.with_name("rows.jsonl"), rows), "--out", out, *options)


@pytest.fixture(scope="module")
def original(model_file, tmp_path_factory):
    out = tmp_path_factory.mktemp("remove") / "corpus"
    add(out, FIRST, "--tokenizer", model_file)
    add(out, SECOND)
    return out


@pytest.fixture
def out(original, tmp_path):
    return shutil.copytree(original, tmp_path / "corpus")


def ids(out, view="documents", version=None):
    with connect(out, version) as db:
        return {name for (name,) in db.sql(f"SELECT id FROM {view}").fetchall()}


def removed(out):
    return ids(out, "dropped WHERE reason = 'removed'")


def files_with(out, word):
    def text(name, data):
        if name.endswith(".parquet"):
            return str(pq.read_table(out / name, partitioning=None).to_pydict()).encode()
        if name.endswith(".zip"):
            return tallies_as_text(out / name).encode()
        return gzip.decompress(data) if name.endswith(".gz") else data

    return {name for name, data in snapshot(out).items() if word.encode() in text(name, data)}


@pytest.mark.parametrize("key", ["secret", "short", "HTTP://www.news.example/secret?utm_source=a"])
def test_a_dry_run_says_what_would_go_and_writes_nothing(original, key):
    before = snapshot(original)
    shown = here("remove", original, key, "--dry-run").stdout
    assert "Takes 1 document with" in shown and "1 dropped row" in shown and "Zugzwang" in shown
    assert snapshot(original) == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Name the articles"),
        (["a", "unheard of"], "No article has unheard of"),
        (["--where", "feed = 'sapm'"], "No document meets"),
        (["--where", "fed = 'spam'"], "The columns are"),
        (["--where", "true"], "every document"),
        (["--undo", 2], "no removal 2"),
    ],
)
def test_a_slip_removes_nothing(out, arguments, cause):
    assert cause in here("remove", out, *arguments, status=2).stderr
    assert read_manifest(str(out)).version == 2


def test_articles_and_feeds_stay_out_until_that_is_undone(out, original):
    state = Loader(out, **SHAPE)[0].state
    here("remove", out, "secret", "--reason", "asked for")
    shards = [{s.ids.path for s in read_manifest(str(each)).shards} for each in (original, out)]
    assert len(shards[0] - shards[1]) == len(shards[1] - shards[0]) == 1
    here("remove", out, "--where", "feed = 'spam'")
    assert "removed before" in here("remove", out, "short").stdout
    assert ids(out, version=2) == ids(original)
    assert Loader(out, **SHAPE, state=state).version == 2

    gone = {"secret", "short", "x", "y", "syndicated", "edited", "z"}
    for options in ([], ["--rebuild"]):
        add(out, FIRST + SECOND + LATER, *options)
        assert (ids(out), removed(out)) == ({"a", "b", "c", "d", "held out"}, gone)
    assert "asked for" in here("explain", out, "syndicated").stdout
    here("prune", out)

    for number in (3, 4):
        here("remove", out, "--undo", number)
    add(out, FIRST + SECOND + LATER)
    assert (ids(out), removed(out)) == (ids(original) | {"d", "z"}, set())
    here("verify", out)


def test_undoing_gives_the_corpus_as_it_was(out, original):
    here("remove", out, "secret", "held out", "--where", "feed = 'spam'")
    assert ids(out) == {"a", "b", "c"}
    here("remove", out, "--undo", 3)
    assert contents(out) == contents(original)
    here("verify", out)


def test_a_purge_erases_the_text_from_every_file_and_keeps_copies_out(out):
    states = {split: Loader(out, **SHAPE, split=split)[0].state for split in ("train", "val")}
    here("remove", out, "secret", "a")
    found = {name.split("/")[0] for name in files_with(out, "Zugzwang")}
    assert found >= {"documents", "cleaning_samples", "stripped", "removed"}

    shown = here("remove", out, "secret", "--purge").stdout
    assert "versions 1, 2: train in en" in shown
    assert files_with(out, "Zugzwang") == files_with(out, prose("secret")[:30]) == set()
    assert len(list(out.glob("shards/train/en/*"))) == 3
    assert ids(out, version=1) == {"a", "b", "x", "y", "held out"}
    assert len(Loader(out, **SHAPE, split="val", state=states["val"]))
    with pytest.raises(InputError, match="erased documents from version 2"):
        Loader(out, **SHAPE, state=states["train"])
    assert "cannot be undone" in here("remove", out, "--undo", 4, status=2).stderr

    here("remove", out, "--undo", 3)
    add(out, FIRST + SECOND + LATER, "--rebuild")
    assert removed(out) == {"secret", "short", "syndicated", "edited"} and "a" in ids(out)
    assert files_with(out, "Zugzwang") == set()
    assert "purged for good" in here("explain", out, "secret").stdout
    here("verify", out)


def test_nothing_brings_purged_text_back(model_file, tmp_path):
    title, body = SECRET["title"], prose("secret", 900)
    copy = SECRET | {"id": "copy", "link": "https://copy.example/1", "content": body[:-9]}
    garbled = SECRET | {"id": "garbled", "link": None, "content": "????????? " * 5}
    naming = [story(n, content=f"{prose(n)}\nMost read: {title}") for n in range(12)]
    rows = [SECRET | {"content": body}, copy, garbled, *naming]
    add(out := tmp_path / "corpus", rows, "--tokenizer", model_file)
    here("remove", out, "--where", f"title = '{title}'")
    assert {"boilerplate", "manifest.json"} < {x.split("/")[0] for x in files_with(out, title)}
    here("remove", out, "--where", "link LIKE 'https://copy.example/%'", "--purge")
    assert files_with(out, "Zugzwang") == set()

    longer = copy | {"id": "longer", "content": f"{body} {prose('more', 900)}"}
    teaser = story("teaser", title=title, content=f"{body}\n{prose('other', 2000)}")
    add(out, [longer, teaser, garbled | {"id": "garbled again"}, story("new")])
    assert removed(out) >= {"secret", "copy", "longer", "teaser", "garbled again"}
    assert files_with(out, "Zugzwang") == set() and len(ids(out)) == 13
    here("verify", out)


def test_a_link_stays_out_unless_other_stories_have_it(build, tmp_path):
    page = [story(name, link="https://news.example/live") for name in ("one", "two")]
    out, _ = build(write_jsonl(tmp_path / "a.jsonl", [story("a"), *page]))
    here("remove", out, "a", "one")
    add(out, [story("rewritten", link=story("a")["link"]), story("three", link=page[0]["link"])])
    assert (ids(out), removed(out)) == ({"two", "three"}, {"a", "one", "rewritten"})


def test_an_interrupted_purge_is_finished_by_the_next_writer(out):
    with patch.object(erase, "_replace", side_effect=OSError("No space left on device")):
        here("remove", out, "secret", "--purge", status=1)
    assert files_with(out, "Zugzwang")
    assert "Finished erasing" in add(out, SECOND).stderr
    assert files_with(out, "Zugzwang") == set()
    here("verify", out)


def test_a_corpus_of_the_first_release(tmp_path):
    out = shutil.copytree(CHECKOUT / "tests/stored/format-1", tmp_path / "corpus")
    here("remove", out, "https://minato.example/yuki", "--purge")
    assert files_with(out, "はじめての雪") == set()
    run_here(CHECKOUT / "tests/stored/articles.jsonl", "--out", out, "--rebuild")
    assert removed(out) == {"5"}
    assert query(out, "SELECT removal, purged, documents FROM removals") == [(3, True, 1)]
    [drop] = json.loads(here("stats", out, "filters", "--format", "json").stdout)
    assert (drop["reason"], drop["lang"], drop["dropped"]) == ("removed", "ja", 1)
