import gzip
import json
import shutil
from datetime import timedelta
from unittest.mock import patch

import pytest

import s3
from damage import cut, flip, forge_manifest, snapshot
from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import read_manifest
from newsmill.transforms.loader import Loader
from newsmill.transforms.stages.reading.read import usable_watermarks
from support import CHECKOUT, contents, here, query, read_jsonl, run_here, story, write_jsonl

ARTICLES = CHECKOUT / "tests/stored/articles.jsonl"
MODEL = "tokenizer/candidates/bpe-500-9e2cf599ff81.model"
VOCAB = "tokenizer/candidates/bpe-500-9e2cf599ff81.vocab.parquet"
IDS, DOCUMENTS = "shards/train/en/00001-00000.arrow", "documents/train/en/00001-00000.parquet"
KEYS, DROPS = "keys/train/en/00001-00000.parquet", "dropped/00001.parquet"


def repair(corpus, *options, status=0):
    """Without the report, which takes longer than all the rest."""
    with patch("newsmill.flows.derived_files.write_report"):
        return here("verify", corpus, "--repair", *options, status=status)


def run(corpus, *arguments):
    return run_here(*arguments, "--out", corpus, "--workers", 1)


@pytest.mark.parametrize("harm", [flip, cut, lambda path: path.unlink()])
def test_what_follows_from_other_files_comes_back_to_the_byte(tiny, harm):
    whole = snapshot(tiny)
    for paths in (
        ["manifest.json", MODEL, VOCAB, IDS, "shards/train/ja/00001-00001.arrow"],
        ["versions/00002.json.gz", "tokenizer/tokenizer.model", "tokenizer/tokenizer.vocab"],
    ):
        for path in paths:
            harm(tiny / path)
        faults, mended = here("verify", tiny, status=1).stderr, repair(tiny).stdout
        assert all(f"{path} " in faults and f"\n{path} " in mended for path in paths)
        assert "Version 2 is whole" in mended
    # These are written by today's newsmill, which knows more fields and views.
    changed = {name for name, _ in snapshot(tiny).items() ^ whole.items()}
    derived = {"views.sql", "card.md", "tallies.zip"}
    assert changed == {"manifest.json", "versions/00002.json.gz", *derived}
    assert read_manifest(str(tiny)) == read_manifest(str(CHECKOUT / "tests/stored/format-1"))


def test_the_newest_manifest_is_restored(tiny):
    newest = read_manifest(str(tiny))
    older = gzip.decompress((tiny / "versions/00001.json.gz").read_bytes())
    for wrong in (older, newest.model_dump_json().replace('"format":1', '"format":9').encode()):
        (tiny / "manifest.json").write_bytes(wrong)
        assert "restored from versions/00002.json.gz" in repair(tiny).stdout
        assert read_manifest(str(tiny)) == newest


def test_keys_come_back_to_the_byte_while_their_raw_hashes_can_be_read(corpus, tmp_path):
    copy = shutil.copytree(corpus, tmp_path / "copy")
    keys = read_manifest(str(copy)).shards[0].keys.path
    flip(copy / keys, 30)
    assert "raw articles" not in repair(copy).stdout
    assert (copy / keys).read_bytes() == (corpus / keys).read_bytes()


@pytest.mark.slow
def test_keys_that_are_cut_are_made_again_and_still_find_copies(tiny):
    before, state = contents(tiny), Loader(tiny, seq_len=8, batch_size=1)[0].state
    cut(tiny / KEYS)
    cut(tiny / IDS)
    told = here("verify", tiny, "--repair")
    assert "hashes of the raw articles are lost" in told.stdout and "could not" not in told.stderr
    assert "Older" not in here("verify", tiny).stdout
    assert contents(tiny) == before and Loader(tiny, seq_len=8, batch_size=1, state=state)
    copy = read_jsonl(ARTICLES)[0] | {"id": "copy", "link": "https://other.example/1"}
    run(tiny, write_jsonl(tiny.with_name("new.jsonl"), [copy, story("new")]))
    assert query(tiny, "SELECT id, reason FROM dropped WHERE run = 4") == [
        ("copy", "duplicate_text")
    ]


@pytest.mark.slow
def test_lost_text_is_given_up_only_if_asked_and_is_then_taken_in_again(tiny):
    texts = "SELECT doc_id, split, text, input_ids FROM documents ORDER BY ALL"
    drops = "SELECT doc_id, reason, duplicate_of FROM dropped ORDER BY ALL"
    before = query(tiny, texts), query(tiny, drops)
    content = json.loads((tiny / "manifest.json").read_text())
    content["runs"][0]["watermarks"] = {"db": "7"}
    forge_manifest(tiny, content)
    flip(tiny / DOCUMENTS)
    cut(tiny / DROPS)
    damaged = snapshot(tiny)

    told = repair(tiny, status=1).stderr
    assert f"{DOCUMENTS} has another checksum: it held 2 en documents of train." in told
    assert "rows of the table dropped" in told and "--repair --allow-missing" in told
    assert snapshot(tiny) == damaged

    assert "Version 3 is whole" in repair(tiny, "--allow-missing").stdout
    assert (tiny / DOCUMENTS).read_bytes() == damaged[DOCUMENTS]
    assert f"{DOCUMENTS} of version 2 has another checksum" in here("verify", tiny).stdout
    assert query(tiny, "SELECT kind, kept, dropped FROM runs WHERE run = 3") == [("repair", -2, -3)]
    assert not usable_watermarks(read_manifest(str(tiny)).runs, timedelta())
    run(tiny, ARTICLES)
    assert (query(tiny, texts), query(tiny, drops)) == before
    here("prune", tiny)
    assert "Older" not in here("verify", tiny).stdout


@pytest.mark.slow
def test_after_a_retraining_each_version_mends_the_other(tiny):
    """A lost figure of the tokenizer asks for the retraining, which supersedes all shards."""
    before = contents(tiny)
    cut(tiny / "tokenizer/00001-comparison.json")
    way_on = repair(tiny, status=1).stderr.splitlines()[-1].partition(" measures")[0]
    here(*way_on.split()[1:], "--no-prefect", "--workers", 1)
    assert contents(tiny) == before
    whole, newer = snapshot(tiny), read_manifest(str(tiny)).shards[0].documents.path

    flip(tiny / newer)
    flip(tiny / IDS)
    assert f"{newer} has another checksum" in here("prune", tiny, status=1).stderr
    assert f"{IDS} of version 2" in here("verify", tiny, status=1).stderr
    assert "made again from another version" in repair(tiny).stdout
    assert {name for name, _ in snapshot(tiny).items() ^ whole.items()} <= {"tallies.zip"}


def test_a_tokenizer_that_is_lost_with_its_copy(tiny):
    model = (tiny / MODEL).read_bytes()
    for path in (MODEL, "tokenizer/tokenizer.model", KEYS):
        cut(tiny / path)
    told = repair(tiny, "--allow-missing", status=1)
    assert "--retrain makes a new tokenizer" in told.stderr and KEYS in told.stdout
    (tiny / "tokenizer/tokenizer.model").write_bytes(model)
    assert "Version 3 is whole" in repair(tiny).stdout


def test_a_version_that_has_lost_both_manifests_keeps_its_number_and_files(tiny):
    for path in ("manifest.json", "versions/00002.json.gz"):
        cut(tiny / path)
    damaged = snapshot(tiny)
    assert "all that came after version 1" in repair(tiny, status=1).stderr
    assert snapshot(tiny) == damaged
    assert "Version 3 is whole" in repair(tiny, "--allow-missing").stdout
    assert "deleted: 2" in here("prune", tiny).stdout
    assert "5 documents" in here("verify", tiny).stdout
    assert (tiny / "documents/train/en/00002-00000.parquet").exists()


def test_what_cannot_be_repaired_at_all(tiny, tmp_path):
    assert "holds no corpus" in repair(tmp_path / "none", status=2).stderr
    assert not (tmp_path / "none").exists()
    assert "goes with --repair" in here("verify", tiny, "--allow-missing", status=2).stderr
    shutil.rmtree(tiny / "documents")
    assert "No document" in repair(tiny, "--allow-missing", status=1).stderr


@pytest.mark.slow
def test_in_a_bucket(tiny):
    before, ids = contents(tiny), (tiny / IDS).read_bytes()
    for path in ("manifest.json", MODEL, IDS, KEYS):
        cut(tiny / path)
    root = s3.upload(tiny, f"{s3.new_bucket()}/corpus")
    assert "Version 3 is whole" in repair(root).stdout
    assert storage.read_bytes(f"{root}/{IDS}") == ids and contents(root) == before
    assert storage.names_in(f"{root}/newsmill-work") == ["lease"]
