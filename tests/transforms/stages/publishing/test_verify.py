import json
import shutil

import pyarrow as pa
import pytest

from damage import forge_manifest
from newsmill.transforms.corpus.files import described
from newsmill.transforms.corpus.manifest import read_manifest
from support import contents, here, run_here


@pytest.fixture
def copy(corpus, tmp_path):
    return shutil.copytree(corpus, tmp_path / "copy")


def rewrite_manifest(corpus, change):
    content = json.loads((corpus / "manifest.json").read_text())
    change(content)
    forge_manifest(corpus, content)


def test_a_whole_corpus(corpus):
    assert "Version 1 is whole" in here("verify", corpus).stdout


def test_each_damaged_file_is_named(copy):
    first, second, *_ = read_manifest(str(copy)).shards
    data = bytearray((copy / first.ids.path).read_bytes())
    data[len(data) // 2] ^= 1
    (copy / first.ids.path).write_bytes(data)
    (copy / second.documents.path).write_bytes(b"PAR1")
    (copy / second.keys.path).unlink()
    (copy / "tokenizer/tokenizer.model").write_bytes(b"another")
    faults = here("verify", copy, status=1).stderr
    assert f"{first.ids.path} has another checksum" in faults
    assert f"{second.documents.path} has 4 bytes" in faults
    assert f"{second.keys.path} is missing" in faults
    assert "tokenizer/tokenizer.model is not" in faults
    assert "is damaged" in run_here("--demo", "--out", copy, status=1).stderr
    assert "is damaged" in here("prune", copy, status=1).stderr


def test_wrong_ids_under_a_right_checksum(copy, corpus):
    path = read_manifest(str(copy)).shards[0].ids.path
    table = pa.ipc.open_file((copy / path).read_bytes()).read_all()
    reversed_ids = [ids[::-1] for ids in table["input_ids"].to_pylist()]
    with pa.ipc.new_file(copy / path, table.schema) as writer:
        writer.write_table(pa.table([*table.columns[:2], reversed_ids], schema=table.schema))
    file = described(str(copy / path), path).model_dump()
    rewrite_manifest(copy, lambda content: content["shards"][0].update(ids=file))
    assert f"{path} has other ids" in here("verify", copy, status=1).stderr
    assert "Version 2 is whole" in here("verify", copy, "--repair").stdout
    assert contents(copy) == contents(corpus)


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        (lambda content: content["shards"].pop(), 1, "but its runs made"),
        (lambda content: content["shards"][0].update(n_tokens=1), 1, "characters and tokens"),
        (lambda content: content["versions"].update(format=99), 2, "Upgrade newsmill"),
        (lambda content: content["shards"][0]["ids"].update(path="../x"), 1, "beyond repair"),
    ],
)
def test_a_manifest_that_is_wrong(copy, change, status, message):
    rewrite_manifest(copy, change)
    assert message in here("verify", copy, status=status).stderr
