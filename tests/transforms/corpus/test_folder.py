import shutil

import pytest

from newsmill.transforms import storage
from newsmill.transforms.corpus.folder import CorpusFolder
from newsmill.transforms.corpus.manifest import read_manifest
from newsmill.transforms.corpus.publish import publish
from newsmill.transforms.errors import InputError, NewsmillError


@pytest.mark.parametrize("name", ["notes.txt", "shards/mine.arrow", "manifest.json", ".git/HEAD"])
def test_a_folder_with_anything_else_is_left_alone(tmp_path, name):
    storage.write_bytes(str(tmp_path / name), b"mine")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(InputError, match="already holds"), CorpusFolder(str(tmp_path)).claimed():
        pass
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("out", ["file", "file/below", "what?"])
def test_a_path_that_cannot_be_the_folder_is_refused(tmp_path, out):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="--out"), CorpusFolder(str(tmp_path / out)).claimed():
        pass


def test_what_a_failed_run_left_is_cleared(tmp_path):
    folder = CorpusFolder(str(tmp_path))
    with pytest.raises(MemoryError), folder.claimed():
        folder.write("shards/train/ja/00001-00000.arrow", b"")
        folder.scratch.write_receipt("clean", 0)
        raise MemoryError
    with folder.claimed():
        assert folder.scratch.units_done() == 0
    assert list(tmp_path.iterdir()) == []


def test_an_unpublished_corpus_is_cleared_unless_the_user_has_added_to_it(corpus, tmp_path):
    copy = shutil.copytree(corpus, tmp_path / "copy")
    (copy / "manifest.json").unlink()
    (copy / "newsmill-work").mkdir()
    (copy / "documents/mine.jsonl").touch()
    with pytest.raises(InputError, match="already holds"), CorpusFolder(str(copy)).claimed():
        pass
    (copy / "documents/mine.jsonl").unlink()
    with CorpusFolder(str(copy)).claimed():
        assert [path.name for path in copy.iterdir()] == ["newsmill-work"]


def test_a_file_is_whole_or_absent(tmp_path):
    with pytest.raises(MemoryError), storage.create(str(tmp_path / "file")) as file:
        file.write(b"half")
        raise MemoryError
    assert list(tmp_path.iterdir()) == []


def test_a_run_that_lost_a_row_is_not_published(corpus, tmp_path):
    whole = read_manifest(str(corpus))
    run = whole.runs[0].model_copy(update={"kept": whole.runs[0].kept - 1})
    with pytest.raises(NewsmillError, match="Nothing was published"):
        publish(CorpusFolder(str(tmp_path)), run, whole.tokenizer, whole.shards, {})
    assert list(tmp_path.iterdir()) == []
