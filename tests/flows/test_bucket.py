"""Runs and commands on a corpus in a bucket."""

from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from obstore.store import S3Store

import s3
from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError
from newsmill.transforms.loader import Loader
from support import CHECKOUT, contents, demo_rows, here, prose, query, run_here, story, write_jsonl

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("warm_workers")]


class Crash(BaseException):
    pass


def files(folder):
    return {
        path.removeprefix(str(folder)): storage.read_bytes(path)
        for path in storage.files_below(str(folder))
    }


@pytest.fixture(scope="module")
def copy(corpus):
    return s3.upload(corpus, f"{s3.new_bucket()}/it's a [corpus] {{0}} lang=xx %41 記事")


def test_a_corpus_lives_in_a_bucket_as_on_a_disk(tmp_path):
    # One language, as each shard costs the server dozens of requests.
    english = [row for row in demo_rows() if row["lang"] == "en"]
    (source := tmp_path / "articles").mkdir()
    for half in (0, 1):
        write_jsonl(source / f"{half}.jsonl", english[half::2])
    place, small = s3.new_bucket(), ("--set=tokenizer.vocab_sizes=[800]", "--set=split.val=0.1")
    articles, out = s3.upload(source, f"{place}/articles"), f"{place}/corpus"
    run_here(source, "--out", tmp_path / "corpus", *small, "--workers", 1)
    run_here(articles, "--out", out, *small, "--workers", 2)
    assert contents(out) == (first := contents(tmp_path / "corpus"))

    rows = [story(n, lang=None, split="train", content=prose(n, 9000)) for n in range(100)]
    with storage.create(f"{articles}/lang=fr/new.parquet") as file:
        pq.write_table(pa.Table.from_pylist(rows).drop_columns("lang"), file)
    nightly = (articles, "--out", out, "--workers", 1)
    with patch("newsmill.flows.stages.tokenize", side_effect=Crash), pytest.raises(Crash):
        run_here(*nightly)
    assert contents(out) == first
    assert "Carrying on" in run_here(*nightly).stderr
    added = "SELECT lang, count(*) FROM documents WHERE run = 2 GROUP BY ALL"
    assert query(out, added) == [("fr", 100)]

    assert fetched(out, "sum(n_chars)") < fetched(out, "max(text)") / 2

    ids = "SELECT doc_id, input_ids FROM documents ORDER BY ALL"
    before, stored = query(out, ids), f"{out}/tokenizer/tokenizer.model"
    run_here(*nightly, "--rebuild", "--retrain", "--tokenizer", stored)
    assert "deleted: 2" in here("prune", out).stdout
    assert "Version 3 is whole" in here("verify", out).stdout
    assert query(out, ids) == before
    assert storage.files_below(f"{out}/newsmill-work") == [f"{out}/newsmill-work/lease"]
    assert not any(b"dummy-" in data for data in files(out).values())


def test_articles_are_removed_and_purged_in_a_bucket():
    out = s3.upload(CHECKOUT / "tests/stored/format-1", f"{s3.new_bucket()}/corpus")
    here("remove", out, "9")
    here("remove", out, "5", "--purge")
    assert "Gone, removed (removal 3" in here("diff", f"{out}@2", out).stdout
    assert not [path for path in files(out) if path.startswith("/documents/train/ja/00001")]
    assert "Version 4 is whole: " in here("verify", out).stdout


def fetched(corpus, columns):
    """The bytes that a query on the second run's documents asks the server for."""
    real, sizes = S3Store.get, []

    def get(store, key, **options):
        found = real(store, key, **options)
        if "/00002-" in key:
            sizes.append(found.range[1] - found.range[0])
        return found

    with patch.object(S3Store, "get", get):
        query(corpus, f"SELECT {columns} FROM documents")
    return sum(sizes)


def test_commands_say_the_same_as_on_a_disk(corpus, copy):
    [(doc_id,)] = query(corpus, "SELECT min(doc_id) FROM documents")
    for command, *rest in (["stats", "languages"], ["explain", doc_id]):
        assert here(command, copy, *rest).stdout == here(command, corpus, *rest).stdout
    storage.remove(f"{copy}/report.md")
    here("report", copy)
    assert storage.read_bytes(f"{copy}/report.md") == (corpus / "report.md").read_bytes()


@pytest.mark.parametrize(
    "command",
    [
        ("export", "--format", "megatron"),
        ("export", "--format", "parquet"),
        ("tokenizer", "export"),
    ],
)
def test_an_export_is_the_same_as_on_a_disk(corpus, copy, tmp_path, command):
    here(*command, corpus, "--to", tmp_path)
    here(*command, copy, "--to", to := f"{s3.new_bucket()}/export")
    assert files(to) == files(tmp_path) != {}


def test_what_cannot_work_in_a_bucket_says_so(copy, tmp_path):
    with pytest.raises(InputError, match="aws s3 sync"):
        Loader(copy, batch_size=1, seq_len=8)
    target = f"{copy}/manifest.json".replace("'", "''")
    assert "local path" in here("sql", copy, f"COPY vocab TO '{target}'", status=2).stderr
    other = f"FROM read_parquet('{s3.new_bucket()}/other.parquet')"
    assert "only the corpus's files" in here("sql", copy, other, status=2).stderr
    here("sql", copy, f"COPY vocab TO '{tmp_path}/vocab.csv'")
    assert (tmp_path / "vocab.csv").stat().st_size
