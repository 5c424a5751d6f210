import json
import pickle
import struct
from itertools import pairwise

import numpy as np
import pyarrow.parquet as pq
import pytest

from made_up_corpus import MadeUpCorpus, split_at
from newsmill.transforms.errors import InputError, NewsmillError
from newsmill.transforms.tools.export.formats import ExportFormat
from newsmill.transforms.tools.export.job import plan_export
from offline import offline_datasets
from support import here, newsmill, query


@pytest.fixture(autouse=True)
def small_portions(monkeypatch):
    for name, size in {
        "loader.stream._WINDOW_TOKENS": 4096,
        "export.megatron._AT_A_TIME": 100,
        "export.flat._LLMC_SHARD_TOKENS": 5000,
        "export.parquet._FILE_CHARS": 100_000,
        "export.parquet._DEAL_BYTES": 20_000,
        "export.parquet._READ_ROWS": 50,
        "export.parquet._GROUP_ROWS": 64,
    }.items():
        monkeypatch.setattr(f"newsmill.transforms.tools.{name}", size)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Its first shard is superseded, but still in the folder."""
    made = MadeUpCorpus(tmp_path_factory.mktemp("made")).add("en", 40).publish()
    made.shards.clear()
    made.add("en", 600).add("en", 2).add("no", 200).add("en", 20, split="val")
    return made.add("no", 1, split="test").publish("rebuild")


def export(made, format, folder, **options):
    plan_export(made.root, ExportFormat(format), **options).write(str(folder), "", lambda *_: None)
    return folder


def read_megatron(stem):
    index = stem.with_suffix(".idx").read_bytes()
    magic, version, code, count, ends = struct.unpack_from("<9sQBQQ", index)
    assert (magic, version, ends) == (b"MMIDIDX\0\0", 1, count + 1)
    lengths = np.frombuffer(index, "<i4", count, 34)
    pointers, documents = np.split(np.frombuffer(index, "<i8", offset=34 + 4 * count), [count])
    assert documents.tolist() == list(range(count + 1))
    data, dtype = stem.with_suffix(".bin").read_bytes(), {4: "<i4", 8: "<u2"}[code]
    found = [np.frombuffer(data, dtype, *each) for each in zip(lengths, pointers, strict=True)]
    assert sum(each.nbytes for each in found) == len(data)
    assert len({each[-1] for each in found}) == 1
    return np.concatenate(found)


def read_nanogpt(stem):
    assert pickle.loads(stem.with_name("meta.pkl").read_bytes()) == {"vocab_size": 60_000}
    return np.fromfile(stem.with_suffix(".bin"), "<u2")


def read_llmc(stem):
    paths = sorted(stem.parent.glob(f"{stem.name}_*.bin"))
    shards = [np.fromfile(path, "<u2", offset=1024) for path in paths]
    for path, ids in zip(paths, shards, strict=True):
        assert np.fromfile(path, "<i4", 256).tolist() == [20240520, 1, len(ids)] + [0] * 253
        assert len(ids) <= 5000 and abs(len(ids) - len(shards[0])) <= 1
    return np.concatenate(shards)


READERS = {"megatron": read_megatron, "nanogpt": read_nanogpt, "llmc": read_llmc}


@pytest.mark.parametrize("by_language", [False, True])
@pytest.mark.parametrize("format", READERS)
def test_each_document_is_there_once(made, tmp_path, format, by_language):
    export(made, format, tmp_path, by_language=by_language)
    parts = json.loads((tmp_path / "export.json").read_text())["parts"]
    assert list(parts) == (
        ["en/train", "no/train", "en/val", "no/test"] if by_language else ["train", "val", "test"]
    )
    for stem, counts in parts.items():
        ids, held = READERS[format](tmp_path / stem), made.held(*stem.split("/")[::-1])
        assert sorted(split_at(ids)) == held
        assert counts == {"documents": len(held), "tokens": len(ids)}
        assert len(held) == 1 or split_at(ids) != held


@pytest.mark.parametrize("format", ["nanogpt", "parquet"])
def test_the_seed_decides_the_files(made, tmp_path, format):
    def files(name, seed):
        folder = export(made, format, tmp_path / name, seed=seed)
        return [path.read_bytes() for path in sorted(folder.glob("train*"))]

    assert files("a", 1) == files("b", 1) != files("c", 2)


def test_parquet_is_shuffled_across_its_files(made, tmp_path):
    paths = sorted(export(made, "parquet", tmp_path).glob("train*"))
    files = [[int(key) for key in pq.read_table(path)["doc_id"].to_pylist()] for path in paths]
    keys = [key for file in files for key in file]
    assert len(files) > 2 and sorted(keys) == [ids[0] for ids in made.held()]
    assert all(abs(np.mean(file) / np.mean(keys) - 1) < 0.15 for file in files)
    assert abs(np.corrcoef(*zip(*pairwise(keys), strict=True))[0, 1]) < 0.1


@pytest.mark.slow
def test_datasets_loads_parquet_by_its_card(made, tmp_path, monkeypatch):
    load_dataset = offline_datasets(monkeypatch, tmp_path).load_dataset
    whole = load_dataset(str(export(made, "parquet", tmp_path / "whole")))
    parted = str(export(made, "parquet", tmp_path / "parted", by_language=True))
    for loaded in (whole, load_dataset(parted)):
        for name, split in {"train": "train", "validation": "val", "test": "test"}.items():
            assert sorted(loaded[name]["text"]) == sorted(map(str, made.held(split)))
    assert load_dataset(parted, "no").num_rows == {"train": 200, "test": 1}


def test_an_older_version(made, tmp_path):
    assert len(split_at(read_nanogpt(export(made, "nanogpt", tmp_path, version=1) / "train"))) == 40


@pytest.mark.parametrize("vocab_size", [2**16, 70_000])
def test_ids_beyond_16_bits_are_widened_or_refused(tmp_path, vocab_size):
    made = MadeUpCorpus(tmp_path / "wide", vocab_size, eos_id=-1).add("en", 300).publish()
    with pytest.raises(InputError, match=f"no EOS.*--eos-id={vocab_size}"):
        export(made, "megatron", tmp_path / "out")
    for format in ("nanogpt", "llmc"):
        with pytest.raises(InputError, match=f"16 bits.*{vocab_size + 1:,}"):
            export(made, format, tmp_path / "out", eos_id=vocab_size)
    ids = read_megatron(export(made, "megatron", tmp_path / "out", eos_id=vocab_size) / "train")
    assert sorted(split_at(ids, vocab_size)) == made.held()


def test_the_largest_vocabulary_of_16_bits_fits(tmp_path):
    made = MadeUpCorpus(tmp_path / "full", 2**16 - 1).add("en", 30).publish()
    ids = read_llmc(export(made, "llmc", tmp_path / "out", eos_id=2**16 - 1) / "train")
    assert sorted(split_at(ids, 2**16 - 1)) == made.held()


@pytest.mark.parametrize("format", ExportFormat)
def test_a_failure_leaves_no_files(tmp_path, format):
    made = MadeUpCorpus(tmp_path / "in").add("en", 9).add("en", 9, split="val").publish()
    for file in (made.shards[1].ids, made.shards[1].documents):
        (made.root / file.path).write_bytes(bytes(file.bytes))
    with pytest.raises(NewsmillError, match=r"damaged: .*val/en"):
        export(made, format, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_flipped_bit_in_a_text_is_not_exported(tmp_path):
    made = MadeUpCorpus(tmp_path / "in").add("en", 9).publish()
    path = made.root / made.shards[0].documents.path
    whole, layout = path.read_bytes(), pq.read_metadata(path)
    text = layout.row_group(0).column(layout.schema.names.index("text"))
    end = text.data_page_offset + text.total_compressed_size
    for at in range(end - 200, end, 20):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        with pytest.raises(NewsmillError, match="damaged"):
            export(made, "parquet", tmp_path / "out")


def test_nothing_is_overwritten(made, tmp_path):
    (tmp_path / "train.bin").write_text("mine")
    for target, words in [(tmp_path, "already holds train.bin"), (tmp_path / "train.bin", "not a")]:
        with pytest.raises(InputError, match=words):
            export(made, "nanogpt", target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    (tmp_path / "killed/unfinished-export").mkdir(parents=True)
    with pytest.raises(InputError, match=r"delete .*killed/unfinished-export"):
        export(made, "nanogpt", tmp_path / "killed")


def test_the_command(corpus, model_file, tmp_path):
    done = newsmill("export", corpus, "--format", "nanogpt", "--to", "out", cwd=tmp_path)
    stored = query(corpus, "SELECT input_ids FROM documents WHERE split = 'val'")
    ids = np.fromfile(tmp_path / "out/val.bin", "<u2")
    assert sorted(split_at(ids)) == sorted(tuple(row[0]) for row in stored)
    assert ["val", str(len(stored)), str(len(ids))] in map(str.split, done.stdout.splitlines())
    assert (tmp_path / "out/tokenizer.model").read_bytes() == model_file.read_bytes()


def test_the_command_says_when_there_is_no_val(made, tmp_path):
    done = here("export", made.root, "--format=llmc", "--to", tmp_path, "--version", 1)
    assert "no documents for val" in done.stderr
    assert f"-i '{tmp_path}/train_*.bin'\n" in done.stderr


@pytest.mark.parametrize("eos_id", [50_256, 50_257])
def test_the_command_says_what_llmc_needs(tmp_path, eos_id):
    made = MadeUpCorpus(tmp_path / "in", 50_000).add("en", 5).add("en", 2, split="val").publish()
    out = tmp_path / "out"
    said = here("export", made.root, "--format=llmc", "--to", out, "--eos-id", eos_id).stderr
    assert f"-i '{out}/train_*.bin' -j '{out}/val_*.bin'" in said
    assert ("refuses ids from 50,257 on" in said) == (eos_id == 50_257)


@pytest.mark.parametrize("format", READERS)
def test_a_selection_with_repeats(made, tmp_path, format):
    export(made, format, tmp_path, where="n_tokens > 9", repeat={"lang = 'no'": 2})
    for split, again in (("train", made.held("train", "no")), ("val", [])):
        wanted = [ids for ids in made.held(split) + again if len(ids) > 9]
        assert sorted(split_at(READERS[format](tmp_path / split))) == sorted(wanted)


def test_a_budget_gives_the_same_whole_documents_in_every_format(made, tmp_path):
    options = ["--where", "n_tokens > 9", "--where", "lang = 'en'", "--max-tokens", 3000]
    for format in ("nanogpt", "parquet"):
        here("export", made.root, "--format", format, "--to", tmp_path / format, *options)
    ids = read_nanogpt(tmp_path / "nanogpt/train")
    assert 3000 - 41 < len(ids) <= 3000
    assert set(split_at(ids)) < {ids for ids in made.held("train", "en") if len(ids) > 9}
    texts = pq.read_table(list(tmp_path.glob("parquet/train*")))["text"].to_pylist()
    assert sorted(texts) == sorted(map(str, split_at(ids)))
