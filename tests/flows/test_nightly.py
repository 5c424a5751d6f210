"""Runs that add to a corpus."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sentencepiece import SentencePieceProcessor

from damage import forge_manifest
from newsmill.sql import connect
from newsmill.transforms.corpus.files import described
from newsmill.transforms.corpus.manifest import read_manifest
from newsmill.transforms.stages.publishing import compact
from newsmill.transforms.stages.reading.read import usable_watermarks
from support import contents, here, prose, query, run_here, story, write_jsonl

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("warm_workers")]

STAMP = "Printed in the old town by the Harbour Post."


def stamped(name):
    return story(name, feed="daily", content=f"{prose(name)}\n{STAMP}")


FIRST_NIGHT = [
    *(story(name, split="train") for name in ("versioned", "copied", "edited")),
    story("held-out", split="test", content=prose("held-out", 900)),
    *map(stamped, range(6)),
    story("bad", split="none"),
]
SECOND_NIGHT = [
    story("new"),
    story("versioned", id="later", content=prose("versioned") + " More."),
    story("copied", id="same", link="//other.example/1"),
    story("edited", id="near", link="//other.example/2", content=prose("edited") + " Longer."),
    story("leak", split="train", content=prose("held-out", 900) + prose("leak", 240)),
    story("sibling", link=story("held-out")["link"]),
    *map(stamped, range(6, 12)),
]


@pytest.fixture(scope="module")
def first_night(model_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first-night")
    source = write_jsonl(folder / "monday.jsonl", FIRST_NIGHT)
    source.write_bytes(source.read_bytes() + b"{broken\n")
    run_here(source, "--out", folder / "corpus", "--tokenizer", model_file, "--set", "split.val=0")
    return folder / "corpus"


@pytest.fixture
def out(first_night, tmp_path):
    return shutil.copytree(first_night, tmp_path / "corpus")


def add(out, rows, *options, status=0):
    source = write_jsonl(out.with_name("tonight.jsonl"), rows)
    return run_here(source, "--out", out, *options, status=status)


def files(corpus):
    paths = (path for path in corpus.rglob("*") if path.is_file())
    return {str(path.relative_to(corpus)): path.read_bytes() for path in paths}


def drops(out, run):
    kept = "(SELECT id FROM documents WHERE doc_id = duplicate_of)"
    return query(out, f"SELECT id, reason, {kept} FROM dropped WHERE run = {run} ORDER BY id")


SECOND_DROPS = [
    ("later", "later_version", "versioned"),
    ("leak", "split_leak", "held-out"),
    ("near", "near_duplicate", "edited"),
    ("same", "duplicate_text", "copied"),
]


def test_a_new_snapshot_adds_only_what_is_new(out, first_night):
    done = add(out, (FIRST_NIGHT + SECOND_NIGHT)[::-1])
    assert query(out, "FROM documents WHERE run = 1 ORDER BY doc_id") == contents(first_night)[0]
    changed = {name for name, _ in files(first_night).items() - files(out).items()}
    derived = {"views.sql", "report.html", "report.md", "card.md", "tallies.zip"}
    assert changed == {"manifest.json", *derived}
    assert drops(out, 2) == SECOND_DROPS
    assert query(out, "SELECT kind, rows_in, already_seen, kept FROM runs WHERE run = 2") == [
        ("add", 23, 11, 8)
    ]
    assert query(out, "SELECT split FROM documents WHERE id = 'sibling'") == [("test",)]
    assert "A rebuild would gain 6 characters" in done.stdout
    # Six stories a night are too few, and twelve in two nights are enough.
    assert query(out, "SELECT line, stories, run FROM boilerplate") == [(STAMP, 12, 2)]
    assert query(out, f"SELECT DISTINCT run FROM documents WHERE '{STAMP}' IN text") == [(1,)]
    add(out, [stamped("third"), stamped(0) | {"id": "again", "link": "//other.example/3"}])
    assert query(out, f"SELECT id, '{STAMP}' IN text FROM documents WHERE run = 3") == [
        ("third", False)
    ]
    assert drops(out, 3) == [("again", "duplicate_text", "0")]
    assert len(query(out, "FROM boilerplate")) == 1
    here("verify", out)


def test_nothing_new_changes_nothing(out, first_night, tmp_path):
    source = tmp_path / "renamed.jsonl"
    source.write_bytes(b"{broken\n" + write_jsonl(source, FIRST_NIGHT[::-1]).read_bytes())
    assert "Nothing new\nAll 12 rows" in run_here(source, "--out", out).stdout
    assert files(out) == files(first_night)


def test_young_articles_wait(out):
    def hours_ago(hours):
        return (datetime.now(UTC) - timedelta(hours=hours)).isoformat()

    ages = {"young": 1, "old": 7, "wrong-clock": -9_000}
    rows = [story(name, published=hours_ago(age)) for name, age in ages.items()]
    add(out, [*rows, story("undated")], "--set", "intake.min_age_hours=6")
    taken = "SELECT id FROM documents WHERE run = {} ORDER BY id"
    assert query(out, taken.format(2)) == [("old",), ("undated",), ("wrong-clock",)]
    assert query(out, "SELECT held_back, dropped FROM runs WHERE run = 2") == [(1, 0)]
    add(out, rows, "--set", "intake.min_age_hours=0.5")
    assert query(out, taken.format(3)) == [("young",)]


def test_a_watermark_waits_for_the_rows_that_were_held_back(first_night):
    (first,) = read_manifest(str(first_night)).runs

    def usable(*nights):
        times = [first.started + timedelta(days=day) for day, _ in nights]
        runs = [
            first.model_copy(
                update={"started": at, "finished": at, "held_back": held}
                | {"watermarks": {"db": str(day)}}
            )
            for at, (day, held) in zip(times, nights, strict=True)
        ]
        return usable_watermarks(runs, timedelta(hours=6)).get("db")

    assert usable((0, 5)) is None
    assert usable((0, 0), (1, 5)) == "0"
    assert usable((0, 5), (1, 5), (2, 5), (3, 5)) == "1"
    assert usable((0, 5), (1, 0)) == "1"


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--set=split.val=0.2", "split.val is 0.2, but the corpus was made with 0"),
        ("--set=dedupe.near=false", "pass --rebuild"),
        ('--set=source.languages=["ja"]', "source.languages"),
        ("--set=tokenizer.vocab_sizes=[999]", "pass --retrain"),
        ("--allow-missing", "goes with --rebuild"),
    ],
)
def test_settings_that_change_the_result_are_refused(out, first_night, option, message):
    assert message in add(out, [story("new")], option, status=2).stderr
    assert files(out) == files(first_night)


def test_another_tokenizer_is_refused(out, corpus):
    (other,) = corpus.glob("tokenizer/candidates/bpe-5000-*.model")
    assert "--retrain" in add(out, [story("new")], "--tokenizer", other, status=2).stderr


def test_drift_is_told(corpus, tmp_path):
    out = shutil.copytree(corpus, tmp_path / "corpus")
    rare = "".join(map(chr, range(0x9A00, 0x9B00)))
    languages = enumerate(["ja", "zh"] * 3)
    done = add(out, [story(n, lang=lang, content=prose(n, 300, rare)) for n, lang in languages])
    assert "Drift: new ja text" in done.stdout and "new en" not in done.stdout
    assert "chosen without zh" in done.stdout and done.stdout.count("consider --retrain") == 2
    fit = read_manifest(str(out)).runs[-1].fit["ja"]
    is_byte = "JOIN vocab USING (id) WHERE kind = 'byte'"
    new_ids = "(SELECT unnest(input_ids) AS id FROM documents WHERE run = 2 AND lang = 'ja')"
    assert [(fit.byte_tokens,)] == query(out, f"SELECT count(*) FROM {new_ids} {is_byte}")
    assert json.loads(here("stats", out, "drift", "--format", "json").stdout)


def test_small_files_are_merged_and_pruned(out, monkeypatch):
    monkeypatch.setattr(compact, "FILES_A_MERGE", 2)
    for night in range(2):
        add(out, [story(f"night-{night}", split="train"), story(night, content=None, title=None)])
    before, drops_before, _ = contents(out)
    assert "newsmill prune" in add(out, [story("last", split="train")]).stdout
    manifest = read_manifest(str(out))
    assert sorted(shard.run for shard in manifest.shards) == [1, 1, 4, 4]
    assert len(manifest.tables["dropped"]) < 3
    assert query(out, "FROM documents WHERE run < 4 ORDER BY doc_id") == before
    assert contents(out)[1] == drops_before

    count_old = ("sql", out, "SELECT count(*) FROM documents", "--format=csv", "--version")
    (out / "shards/mine.arrow").touch()
    here("prune", out, "--keep-version", 3)
    assert here(*count_old, 3).stdout.split()[1] == str(len(before))
    assert "pruned" in here(*count_old, 2, status=2).stderr
    here("prune", out)
    shards = {str(path.relative_to(out)) for path in out.rglob("*.arrow")}
    assert shards == {shard.ids.path for shard in manifest.shards} | {"shards/mine.arrow"}
    here("verify", out)
    add(out, [story("night-0", id="copy", link="//other.example/9")])
    assert drops(out, 5) == [("copy", "duplicate_text", "night-0")]


def test_duplicates_are_found_after_an_upgrade_of_rules_and_hashes(out):
    content = json.loads((out / "manifest.json").read_text())
    content["versions"] |= {"hashes": 0, "cleaning": 0}
    for shard in content["shards"]:
        path = out / shard["keys"]["path"]
        keys = pq.read_table(path)
        for name in ("link_key", "title_key", "text_key", "signature"):
            other = pa.array([key[::-1] for key in keys[name].to_pylist()], keys[name].type)
            keys = keys.set_column(keys.column_names.index(name), name, other)
        pq.write_table(keys, path)
        shard["keys"] = described(str(path), shard["keys"]["path"]).model_dump()
    forge_manifest(out, content)
    assert "cleaned by other rules" in add(out, FIRST_NIGHT + SECOND_NIGHT).stdout
    assert drops(out, 2) == SECOND_DROPS
    here("verify", out)


def test_a_rebuild_takes_later_versions_and_keeps_tokenizer_and_splits(out, first_night):
    # The sources no longer give splits, and the shares change: only the corpus knows the old ones.
    rows = [row | {"split": None} for row in FIRST_NIGHT[1:-1] + SECOND_NIGHT]
    add(out, rows, "--rebuild", "--set", "split.val=0.49", "--set", "split.test=0.49")
    splits = "SELECT link, split FROM documents"
    before, after = dict(query(first_night, splits)), dict(query(out, splits))
    # A longer copy may displace a document, but only within its split.
    displaced = {link: split for link, split in before.items() if after.get(link) != split}
    assert displaced == {"https://news.example/edited": after["//other.example/2"]}
    assert query(out, "SELECT id FROM documents WHERE link LIKE '%versioned'") == [("later",)]
    assert query(out, f"FROM documents WHERE '{STAMP}' IN text") == []
    assert read_manifest(str(out)).tokenizer == read_manifest(str(first_night)).tokenizer
    assert sum(map(len, contents(out)[:2])) == len(rows)
    with connect(out, version=1) as older:
        assert older.sql("FROM documents ORDER BY doc_id").fetchall() == contents(first_night)[0]
    here("verify", out)


def test_a_rebuild_loses_no_article_unless_told_to(out, first_night):
    refusal = add(out, FIRST_NIGHT[2:], "--rebuild", status=2).stderr
    assert "no longer in the sources: 2, such as https://news.example/copied" in refusal
    assert files(out) == files(first_night)
    add(out, FIRST_NIGHT[2:], "--rebuild", "--allow-missing")
    assert len(contents(out)[0]) == len(contents(first_night)[0]) - 2


def test_retraining_needs_no_source_and_keeps_the_documents(corpus, tmp_path):
    out = shutil.copytree(corpus, tmp_path / "corpus")
    run_here("--out", out, "--retrain", "--set", "tokenizer.vocab_sizes=[3000]")
    but_ids = "SELECT * EXCLUDE (input_ids, n_tokens) FROM documents ORDER BY doc_id"
    assert query(out, but_ids) == query(corpus, but_ids)
    assert contents(out)[1] == contents(corpus)[1]
    model = SentencePieceProcessor(model_file=str(out / "tokenizer/tokenizer.model"))
    assert len(model) == 3000
    assert all(
        model.encode(t) == ids for t, ids in query(out, "SELECT text, input_ids FROM documents")
    )
    with connect(out, version=1) as older:
        assert older.sql("FROM documents ORDER BY doc_id").fetchall() == contents(corpus)[0]
    here("prune", out)
    here("verify", out)
