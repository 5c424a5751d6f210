"""Publishing a first version in a folder that is not as the run left it, or spans two disks."""

import os
import shutil
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path
from unittest.mock import patch

import pytest

import s3
from damage import flip, snapshot
from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import read_manifest, read_stored
from newsmill.transforms.corpus.versions import check_newest
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.stages.publishing.lock import locked
from newsmill.transforms.stages.publishing.publish import finish_publishing, publish
from newsmill.transforms.work.staging import CorpusFolder
from support import CHECKOUT, here

STORED = CHECKOUT / "tests/stored/format-1"
IDS = "shards/train/en/00001-00000.arrow"


class Crash(BaseException):
    pass


def no_epilogue(manifest):
    pass


def run(root, version=1):
    """What a run does to its folder, with the stored corpus's files for the stages' results."""
    manifest = read_stored(str(STORED), version)
    with locked(folder := CorpusFolder(str(root))):
        finish_publishing(folder, no_epilogue)
        check_newest(folder.root)
        base = read_manifest(folder.root) if storage.is_file(f"{root}/manifest.json") else None
        if base != manifest:
            for file in manifest.files():
                if not base or file not in base.files():
                    folder.write(file.path, (STORED / file.path).read_bytes())
            publish(folder, manifest, no_epilogue)


def crashes(root, version, moved):
    """Whether a run is stopped with only so many of its files in their places."""
    real = storage.move_durably

    def move_some(moves):
        real(moves[:moved])
        if moved <= len(moves):
            raise Crash

    with suppress(Crash), patch.object(storage, "move_durably", move_some):
        run(root, version)
        return False
    return True


def names(root):
    found = {path.removeprefix(f"{root}/") for path in storage.files_below(str(root))}
    return found - {"newsmill-work/lease"}


@pytest.mark.parametrize("version", [1, 2])
def test_the_work_folder_may_be_deleted_after_a_kill(tmp_path, version):
    for number in range(1, version + 1):
        run(tmp_path / "undisturbed", number)
    for moved in count(0, 4):
        root = tmp_path / str(moved)
        if version == 2:
            run(root)
        if not crashes(root, version, moved):
            break
        shutil.rmtree(root / "newsmill-work")
        run(root, version)
        assert snapshot(root) == snapshot(tmp_path / "undisturbed")
    assert moved >= 8


@pytest.mark.slow
def test_the_work_folder_may_be_deleted_in_a_bucket():
    root = f"{s3.new_bucket()}/corpus"
    assert crashes(root, 1, 5)
    storage.remove(f"{root}/newsmill-work")
    with locked(folder := CorpusFolder(root)):
        assert not finish_publishing(folder, no_epilogue)
    assert not names(root)


def test_a_file_that_rots_while_publishing_waits_is_not_published(tmp_path):
    assert crashes(tmp_path, 1, 2)
    flip(Path(CorpusFolder(str(tmp_path)).staged(IDS)))
    run(tmp_path)
    here("verify", tmp_path)


def test_no_published_file_is_overwritten(tmp_path):
    run(tmp_path)
    (taken := tmp_path / "shards/train/en/00002-00000.arrow").write_bytes(b"of a lost version")
    with pytest.raises(NewsmillError, match=f"would overwrite(.|\n)*{taken.name}"):
        run(tmp_path, 2)
    assert taken.read_bytes() == b"of a lost version"
    assert read_manifest(str(tmp_path)).version == 1 and "versions/00002.json.gz" not in names(
        tmp_path
    )


def test_shards_may_be_a_link_to_another_disk(tmp_path):
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == tmp_path.stat().st_dev:
        pytest.skip("no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        (tmp_path / "shards").symlink_to(other)
        assert crashes(tmp_path, 1, 5)
        run(tmp_path)
        run(tmp_path, 2)
        assert snapshot(Path(other)) == snapshot(STORED / "shards")
        here("verify", tmp_path)
