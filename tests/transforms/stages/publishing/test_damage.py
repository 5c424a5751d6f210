"""Damaged bytes reach no new file, export, model or query."""

import gzip
import shutil
from contextlib import suppress
from unittest.mock import patch

import pyarrow.parquet as pq
import pytest

from damage import flip, snapshot
from newsmill.transforms.corpus import files
from newsmill.transforms.corpus.manifest import read_manifest
from newsmill.transforms.errors import Damaged, InputError
from newsmill.transforms.loader import Loader, shard_paths
from support import here, query, run_here, story, write_jsonl

MODEL = "tokenizer/candidates/bpe-500-9e2cf599ff81.model"
IDS, DOCUMENTS = "shards/train/en/00001-00000.arrow", "documents/train/en/00001-00000.parquet"
SHAPE = {"seq_len": 8, "batch_size": 1}


def add(corpus, *options, status=0):
    source = write_jsonl(corpus.with_name("new.jsonl"), [story(read_manifest(str(corpus)).version)])
    return run_here(source, "--out", corpus, "--workers", 1, *options, status=status)


def published(corpus):
    return {name: data for name, data in snapshot(corpus).items() if "newsmill-work" not in name}


def flip_an_id(corpus):
    """The one kind of flip that leaves a shard well-formed."""
    [(ids,)] = query(corpus, "SELECT input_ids FROM documents WHERE id = '1'")
    stored = b"".join(each.to_bytes(2, "little") for each in ids)
    flip(corpus / IDS, (corpus / IDS).read_bytes().index(stored))


@pytest.mark.parametrize(
    "path",
    [
        MODEL,
        DOCUMENTS,
        "tokenizer/00001-comparison.json",
        pytest.param("keys/train/en/00001-00000.parquet", marks=pytest.mark.slow),
    ],
)
def test_a_run_refuses_a_flipped_bit_and_changes_nothing(tiny, path):
    flip(tiny / path)
    before = published(tiny)
    assert f"{path} has another checksum. Run newsmill verify" in add(tiny, status=1).stderr
    assert published(tiny) == before


@pytest.mark.slow
def test_a_night_hashes_no_older_text_or_ids_and_yet_notices_what_it_reads(tiny):
    add(tiny)
    with (
        patch.object(files, "described", wraps=files.described) as hashed,
        patch("newsmill.flows.derived_files.write_report"),
    ):
        add(tiny)
    folders = {call.args[1].partition("/")[0] for call in hashed.call_args_list}
    assert "keys" in folders and not folders & {"shards", "documents"}

    flip(tiny / DOCUMENTS, -100)
    assert f"{DOCUMENTS} has another checksum" in add(tiny, status=1).stderr


def test_no_flip_before_the_footer_changes_what_is_looked_up(tiny):
    path, whole = tiny / DOCUMENTS, (tiny / DOCUMENTS).read_bytes()
    layout = pq.read_metadata(path)
    for name in ("doc_id", "split"):
        column = layout.row_group(0).column(layout.schema.names.index(name))
        start = column.dictionary_page_offset or column.data_page_offset
        path.write_bytes(whole)
        right = list(files.row_groups(str(path), [name]))
        for bit in range(8 * start, 8 * (start + column.total_compressed_size)):
            data = bytearray(whole)
            data[bit // 8] ^= 1 << bit % 8
            path.write_bytes(data)
            with suppress(Damaged):
                assert list(files.row_groups(str(path), [name])) == right


def test_the_loader_hashes_each_shard_unless_told_not_to(tiny):
    flip_an_id(tiny)
    for version in (1, 2):
        with pytest.raises(Damaged, match=f"{IDS} has another checksum"):
            Loader(tiny, **SHAPE, version=version)
    with pytest.raises(Damaged, match=IDS):
        shard_paths(tiny)
    assert len(Loader(tiny, **SHAPE, verify=False)) and shard_paths(tiny, verify=False)
    assert len(Loader(tiny, **SHAPE, split="val"))


@pytest.mark.parametrize(
    ("path", "command", "rest"),
    [
        (IDS, ["export"], ["--format", "nanogpt", "--to", "out"]),
        (MODEL, ["export"], ["--format", "parquet", "--to", "out"]),
        (DOCUMENTS, ["export"], ["--format", "parquet", "--to", "out"]),
        (MODEL, ["tokenizer", "inspect"], ["Snow"]),
        (IDS, ["sql"], ["SELECT input_ids FROM documents"]),
        (DOCUMENTS, ["sql"], ["SELECT text FROM documents"]),
        (MODEL, ["sql"], ["SELECT ids_to_text([300])"]),
        ("dropped/00001.parquet", ["stats"], ["drops"]),
        (IDS, ["explain"], ["1"]),
        (IDS, ["report"], []),
    ],
)
def test_a_command_names_the_flipped_file(tiny, monkeypatch, path, command, rest):
    monkeypatch.chdir(tiny.parent)
    # The first bytes of a Parquet file are read by nobody, so only its hash can tell.
    flip_an_id(tiny) if path == IDS else flip(tiny / path, None if path == MODEL else 0)
    done = here(*command, tiny, *rest, status=1)
    assert f"{path} has another checksum" in done.stderr
    assert not done.stdout and not (tiny.parent / "out").exists()


@pytest.mark.parametrize(("old", "new"), [('"val"', '"wal"'), ('"run": 2,', '"run": 3,')])
def test_a_flipped_manifest_that_is_still_json_is_refused(tiny, old, new):
    before, _, after = (tiny / "manifest.json").read_text().rpartition(old)
    (tiny / "manifest.json").write_text(before + new + after)
    with pytest.raises(InputError, match=r"manifest\.json is damaged"):
        Loader(tiny, **SHAPE)


@pytest.mark.parametrize("with_its_versions", [False, True])
def test_an_older_manifest_is_noticed(tiny, with_its_versions):
    older = gzip.decompress((tiny / "versions/00001.json.gz").read_bytes())
    (tiny / "manifest.json").write_bytes(older)
    if with_its_versions:
        (tiny / "versions/00002.json.gz").unlink()
    before = snapshot(tiny)
    for done in (
        here("verify", tiny, status=1),
        here("prune", tiny, status=1),
        add(tiny, status=1),
    ):
        assert "manifest.json has version 1, but version 2 was published" in done.stderr
    assert snapshot(tiny) == before


def test_a_corpus_without_its_manifest_is_not_begun_anew(tiny):
    (tiny / "manifest.json").unlink()
    assert "verify --repair" in run_here("--demo", "--out", tiny, status=1).stderr
    shutil.rmtree(tiny / "versions")
    assert "nothing is overwritten" in run_here("--demo", "--out", tiny, status=2).stderr
