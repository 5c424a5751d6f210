import gzip
import hashlib
import json
import random
import shlex
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sentencepiece import SentencePieceProcessor

from newsmill.flows.demo import SETTINGS
from support import contents, demo_rows, first_rows, jsonl, query, read_jsonl, run_here, write_jsonl

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("warm_workers")]


def manifest(corpus):
    return json.loads((corpus / "manifest.json").read_text())


def assert_ids_are_sentencepieces(corpus):
    model = SentencePieceProcessor(model_file=str(corpus / "tokenizer/tokenizer.model"))
    rows = query(corpus, "SELECT text, input_ids, n_chars, n_tokens FROM documents")
    assert rows
    for text, ids, n_chars, n_tokens in rows:
        assert (ids, n_chars, n_tokens) == (model.encode(text), len(text), len(ids))


def test_every_row_is_kept_or_dropped_once(corpus):
    ids = query(corpus, "SELECT id FROM documents UNION ALL SELECT id FROM dropped")
    assert sorted(each for (each,) in ids) == sorted(row["id"] for row in demo_rows())
    assert query(corpus, "SELECT DISTINCT reason FROM dropped ORDER BY 1") == [
        ("duplicate_link",),
        ("duplicate_text",),
        ("empty",),
    ]


def test_ids_are_sentencepieces(corpus):
    assert_ids_are_sentencepieces(corpus)


def test_the_manifest_names_every_file_with_its_checksum(corpus):
    content = manifest(corpus)
    tokenizer = content["tokenizer"]
    files = [tokenizer[kind] for kind in ("model", "vocab", "comparison", "sample")]
    files += tokenizer["other_files"] + [
        file for each in content["tables"].values() for file in each
    ]
    files += [shard[kind] for shard in content["shards"] for kind in ("ids", "documents", "keys")]
    made_from_them = ["manifest.json", "versions/00001.json.gz", "views.sql", "report.html"]
    made_from_them += [
        "report.md",
        "card.md",
        "tallies.zip",
        "tokenizer/tokenizer.model",
        "tokenizer/tokenizer.vocab",
    ]
    assert all((corpus / name).is_file() for name in made_from_them)
    on_disk = {
        str(path.relative_to(corpus)): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in corpus.rglob("*")
        if path.is_file() and str(path.relative_to(corpus)) not in made_from_them
    }
    assert {file["path"]: file["sha256"] for file in files} == on_disk
    assert len(list(corpus.glob("tokenizer/candidates/*.model"))) == 2


def test_shards_are_plain_arrow_files_of_one_split_and_language(corpus, model_file):
    for shard in manifest(corpus)["shards"]:
        table = pa.ipc.open_file(corpus / shard["ids"]["path"]).read_all()
        assert table.schema.field("input_ids").type == pa.list_(pa.uint16())
        digest = hashlib.sha256(model_file.read_bytes()).hexdigest()
        assert table.schema.metadata[b"tokenizer_sha256"].decode() == digest
        _, split, lang, _ = shard["ids"]["path"].split("/")
        wanted = f"SELECT doc_id FROM documents WHERE split = '{split}' AND lang = '{lang}'"
        assert table["doc_id"].to_pylist() == [each for (each,) in query(corpus, wanted)]


def test_the_summary_has_the_corpus_figures_and_a_query_that_works(demo_run):
    corpus, done = demo_run
    ((documents, tokens),) = query(corpus, "SELECT count(*), sum(n_tokens) FROM documents")
    totals = next(line for line in done.stdout.splitlines() if line.startswith("all "))
    assert totals.split()[2:4] == [f"{documents:,}", f"{tokens:,}"]
    assert "tokenize: done" in done.stderr
    assert "WARNING" not in done.stderr
    suggested = shlex.split(done.stdout.splitlines()[-1])
    assert (
        "n_tokens" in subprocess.run(suggested, capture_output=True, text=True, check=True).stdout
    )


def test_the_tokenizer_depends_on_neither_workers_nor_the_order_of_rows(
    corpus, model_file, tmp_path
):
    source = write_jsonl(tmp_path / "reversed.jsonl", demo_rows()[::-1])
    out = tmp_path / "out"
    run_here(source, "--out", out, "--config", SETTINGS, "--workers", 1)
    assert (out / "tokenizer/tokenizer.model").read_bytes() == model_file.read_bytes()
    assert contents(out) == contents(corpus)


@pytest.mark.usefixtures("small_partitions")
def test_formats_files_and_workers_do_not_change_the_corpus(build, large_source, tmp_path):
    rows = read_jsonl(large_source)
    random.Random(0).shuffle(rows)
    mixed = tmp_path / "mixed"
    mixed.mkdir()
    (mixed / "a.jsonl.gz").write_bytes(gzip.compress(jsonl(rows[0::3]), 1))
    (mixed / "b.ndjson.zst").write_bytes(pa.compress(jsonl(rows[1::3]), "zstd", asbytes=True))
    pq.write_table(pa.Table.from_pylist(rows[2::3]), mixed / "c.parquet")
    one, _ = build(large_source, "--workers", 1)
    two, _ = build(mixed, "--workers", 2)
    documents, dropped, _ = expected = contents(one)
    assert len(documents) + len(dropped) == len(rows)
    assert contents(two) == expected
    assert_ids_are_sentencepieces(two)


def test_a_given_tokenizer_is_measured_but_not_trained(build, model_file, tmp_path):
    out, done = build(write_jsonl(tmp_path / "a.jsonl", demo_rows()), "--set", "split.val=0.3")
    assert (out / "tokenizer/tokenizer.model").read_bytes() == model_file.read_bytes()
    assert list(manifest(out)["runs"][0]["seconds"]) == ["extract", "dedupe", "compare", "tokenize"]
    measures = json.loads((out / "tokenizer/00001-comparison.json").read_text())["measures"]
    on_val = "SELECT lang, sum(n_tokens) FROM documents WHERE split = 'val' GROUP BY 1 ORDER BY 1"
    assert [(each["lang"], each["tokens"]) for each in measures] == query(out, on_val)
    assert "Adopted given" in done.stdout


def test_the_sample_is_of_train_only_and_within_its_budgets(tmp_path):
    out = tmp_path / "out"
    settings = ["--set", "sample.budgets.en=3000", "--set", "tokenizer.eval_articles=3"]
    run_here("--demo", "--out", out, *settings)
    sample = f"'{out}/tokenizer/00001-sample.parquet' JOIN documents USING (doc_id, lang, n_chars)"
    assert query(out, f"SELECT DISTINCT purpose, split FROM {sample} ORDER BY 1") == [
        ("evaluation", "val"),
        ("training", "train"),
    ]
    drawn = f"SELECT lang, sum(n_chars) FROM {sample} WHERE purpose = 'training' GROUP BY 1"
    whole = "SELECT lang, sum(n_chars) FROM documents WHERE split = 'train' GROUP BY 1"
    drawn, whole = dict(query(out, drawn)), dict(query(out, whole))
    assert 2000 < drawn["en"] <= 3000 < whole["en"]
    assert drawn["ja"] == whole["ja"]
    evaluated = (
        f"SELECT max(n) FROM (SELECT count(*) n FROM {sample} WHERE split = 'val' GROUP BY lang)"
    )
    assert query(out, evaluated) == [(3,)]


@pytest.fixture(scope="module")
def odd_folder(model_file, tmp_path_factory):
    """The corpus and the summary of one run on files that each have an oddity."""
    folder, out = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("odd")
    splits = ["test", "Validation", "train", "test", "holdout"]
    rows = [{"id": at, "title": f"Story {at}", "split": split} for at, split in enumerate(splits)]
    write_jsonl(folder / "splits.jsonl", rows)
    (folder / "notes\x1b[2J.txt").write_text("not articles")
    write_jsonl(folder / "unread.jsonl", [{"title": "1", "author": "Kim", "published": "soon"}])
    last = b'{"content": "The pier reopens.", "lang": "en", "feed": "gaps"}\n'
    (folder / "gaps.jsonl").write_bytes(b"\n" * 3_000_000 + last)
    keep = "--set", 'filters.no_words=""'
    return out, run_here(folder, "--out", out, "--tokenizer", model_file, *keep).stdout


def test_a_source_keeps_its_own_splits(odd_folder):
    out, _ = odd_folder
    kept = query(out, "SELECT split FROM documents WHERE id IS NOT NULL ORDER BY id")
    assert kept == [("test",), ("val",), ("train",), ("test",)]
    ((reason, detail),) = query(out, "SELECT reason, detail FROM dropped")
    assert reason == "malformed" and "splits.jsonl, line 5" in detail and "holdout" in detail


def test_what_was_not_read_is_named(odd_folder):
    for warning in ("notes\\x1b[2J.txt", "not read: author", "unreadable: 1", "filed as und: 1"):
        assert warning in odd_folder[1]


def test_a_part_of_nothing_but_blank_lines(odd_folder):
    texts = query(odd_folder[0], "SELECT text FROM documents WHERE feed = 'gaps'")
    assert texts == [("The pier reopens.",)]


def test_real_articles(build, shared_articles, tmp_path):
    rows = first_rows(shared_articles / "mixed-feeds.jsonl.zst", most_bytes=1 << 26)[::5]
    out, _ = build(write_jsonl(tmp_path / "a.jsonl", rows))
    both = "SELECT id FROM documents UNION ALL SELECT id FROM dropped"
    assert query(out, f"SELECT count(*), count(DISTINCT id) FROM ({both})") == [(1329, 1329)]
    assert query(out, "FROM dropped WHERE reason = 'malformed'") == []
    with_tags = "SELECT count(*) FROM documents WHERE regexp_matches(text, '</(p|a|div)>|&#?\\w+;')"
    assert query(out, with_tags)[0][0] < 6
    assert_ids_are_sentencepieces(out)


def test_a_settings_file_can_say_everything(model_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_jsonl(tmp_path / "a.jsonl", [{"title": "One"}])
    run = f'[run]\nout = "out"\ntokenizer = {json.dumps(str(model_file))}\n'
    (tmp_path / "settings.toml").write_text(run + '[source]\npaths = ["a.jsonl"]\n')
    assert "One" in run_here("--config", "settings.toml", "--dry-run").stdout
    assert not (tmp_path / "out").exists()
    run_here("--config", "settings.toml")
    assert query(tmp_path / "out", "SELECT text FROM documents") == [("One",)]
