import os
import shutil
from itertools import count
from unittest.mock import patch

import pytest

from newsmill.flows import demo
from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import read_manifest
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.stages.publishing.publish import finish_publishing, publish
from newsmill.transforms.stages.publishing.verify import verify
from newsmill.transforms.work.staging import CorpusFolder
from support import contents, here, run_here, story, write_jsonl

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("warm_workers")]


class Crash(BaseException):
    pass


class CrashingFiles:
    """The file system, until the rename of this number."""

    def __init__(self, fatal):
        self._real, self._fatal, self._renames = storage.local._FILES, fatal, count()

    def __getattr__(self, name):
        if name == "move" and next(self._renames) == self._fatal:
            raise Crash
        return getattr(self._real, name)


def no_epilogue(manifest):
    pass


@pytest.fixture(scope="module")
def ready(corpus, tmp_path_factory):
    """A corpus whose second run has done all but publishing, and that run's manifest."""
    folder = tmp_path_factory.mktemp("ready")
    out = shutil.copytree(corpus, folder / "corpus")
    source = write_jsonl(folder / "new.jsonl", [story(n, split="train") for n in range(3)])
    with patch("newsmill.flows.stages.publish", side_effect=Crash) as stopped, pytest.raises(Crash):
        run_here(source, "--out", out)
    return out, stopped.call_args.args[1]


def is_whole(folder):
    return not verify(folder, read_manifest(folder.root), lambda *_: None).faults


def test_a_crash_at_any_step_leaves_a_whole_version_and_the_next_run_finishes(
    corpus, ready, tmp_path
):
    prepared, manifest = ready
    versions_seen = set()
    assert contents(prepared) == contents(corpus)
    for fatal in count():
        folder = CorpusFolder(str(shutil.copytree(prepared, tmp_path / str(fatal))))
        try:
            with patch.object(storage.local, "_FILES", CrashingFiles(fatal)):
                publish(folder, manifest, no_epilogue)
            break
        except Crash:
            versions_seen.add(read_manifest(folder.root).version)
        assert is_whole(folder)
        if not finish_publishing(folder, no_epilogue):
            publish(folder, manifest, no_epilogue)
        assert read_manifest(folder.root) == manifest and is_whole(folder)
    assert fatal > 5 and versions_seen == {1}


def test_a_crash_just_after_the_manifest_is_replaced(corpus, tmp_path):
    """The new version stands, while the files that repeat it are still the old one's."""
    out = shutil.copytree(corpus, tmp_path / "corpus")
    write = storage.write_bytes

    def crashing(path, *arguments, **options):
        write(path, *arguments, **options)
        if path == f"{out}/manifest.json":
            raise Crash

    with patch.object(storage, "write_bytes", crashing), pytest.raises(Crash):
        run_here("--out", out, "--retrain", "--set", "tokenizer.vocab_sizes=[3000]")
    manifest, published = read_manifest(str(out)), contents(out)
    assert manifest.version == 2 and len(published[2]) == 3000
    assert len(published[0]) == len(contents(corpus)[0])
    assert "tokenizer.model is not that of" in here("verify", out, status=1).stderr

    done = run_here(demo.ARTICLES, "--out", out)
    assert "Finished publishing run 2" in done.stderr and "Nothing new" in done.stdout
    assert read_manifest(str(out)) == manifest and contents(out) == published
    assert "version 2 " in (out / "views.sql").read_text()
    assert "bpe-3000" in (out / "report.md").read_text()
    assert not (out / "newsmill-work").exists()
    here("verify", out)


def test_all_files_are_flushed_before_the_manifest_is_replaced(ready, tmp_path):
    prepared, manifest = ready
    folder = CorpusFolder(str(shutil.copytree(prepared, tmp_path / "copy")))
    new = [file.path for file in manifest.files() if storage.is_file(folder.staged(file.path))]
    flushed_in_time = set()

    def fsync(descriptor):
        if read_manifest(folder.root).version == 1:
            flushed_in_time.add(os.readlink(f"/proc/self/fd/{descriptor}"))

    with patch.object(os, "fsync", fsync):
        publish(folder, manifest, no_epilogue)
    assert new and {os.path.dirname(folder.published(path)) for path in new} <= flushed_in_time
    assert set(map(folder.staged, new)) <= flushed_in_time


def test_a_run_that_lost_a_row_or_a_file_is_not_published(ready, tmp_path):
    prepared, manifest = ready
    folder = CorpusFolder(str(shutil.copytree(prepared, tmp_path / "copy")))
    short = manifest.model_copy(deep=True)
    short.runs[-1].kept -= 1
    with pytest.raises(NewsmillError, match="This is a bug"):
        publish(folder, short, no_epilogue)
    shutil.rmtree(folder.staged("keys"))
    with pytest.raises(NewsmillError, match="is missing"):
        publish(folder, manifest, no_epilogue)
    assert read_manifest(folder.root).version == 1


def test_work_on_other_input_is_not_used(ready, tmp_path):
    out = shutil.copytree(ready[0], tmp_path / "copy")
    source = write_jsonl(tmp_path / "new.jsonl", [story(0), story(1)])
    with patch("newsmill.flows.stages.dedupe", side_effect=Crash), pytest.raises(Crash):
        run_here(source, "--out", out)
    modified = source.stat().st_mtime_ns
    source.write_bytes(source.read_bytes().replace(b'"id": "1"', b'"id": "2"'))
    os.utime(source, ns=(modified, modified))
    assert "Carrying on" not in run_here(source, "--out", out).stderr
    assert {row[1] for row in contents(out)[0] if row[11] == 2} == {"0", "2"}
