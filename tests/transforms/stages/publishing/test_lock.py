import pytest

from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.publishing.lock import locked
from newsmill.transforms.work.staging import CorpusFolder
from support import run_here


@pytest.mark.parametrize("name", ["notes.txt", "shards/mine.arrow", "manifest.json", ".git/HEAD"])
def test_a_folder_with_anything_else_is_left_alone(tmp_path, name):
    storage.write_bytes(str(tmp_path / name), b"mine")
    before = sorted(tmp_path.rglob("*"))
    assert "manifest" in run_here("--demo", "--out", tmp_path, status=2).stderr
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("out", ["file", "file/below", "what?"])
def test_a_path_that_cannot_be_the_folder_is_refused(tmp_path, out):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="--out"), locked(CorpusFolder(str(tmp_path / out))):
        pass


def test_a_file_is_whole_or_absent(tmp_path):
    with pytest.raises(MemoryError), storage.create(str(tmp_path / "file")) as file:
        file.write(b"half")
        raise MemoryError
    assert list(tmp_path.iterdir()) == []
