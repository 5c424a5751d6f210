"""Writers that meet in a bucket. One whose lease has ended stands for one that was frozen."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from unittest.mock import patch

import pytest

import s3
from newsmill.transforms.base import storage
from newsmill.transforms.base.storage import s3 as objects_module
from newsmill.transforms.corpus.files import described
from newsmill.transforms.corpus.manifest import read_manifest, read_stored
from newsmill.transforms.errors import Busy, InputError, NewsmillError
from newsmill.transforms.stages.publishing import lock_s3 as leased
from newsmill.transforms.stages.publishing.lock import locked
from newsmill.transforms.stages.publishing.prune import prune
from newsmill.transforms.stages.publishing.publish import finish_publishing, publish
from newsmill.transforms.work.lease import Lease, LeaseLost
from newsmill.transforms.work.resume import discard, resume
from newsmill.transforms.work.staging import CorpusFolder

pytestmark = pytest.mark.slow

THEN, NOW = datetime(2026, 1, 1, tzinfo=UTC), datetime(2026, 1, 2, tzinfo=UTC)


@pytest.fixture
def root():
    return f"{s3.new_bucket()}/corpus"


@contextmanager
def taken_over(root):
    with patch.object(leased, "LEASE_SECONDS", 0), locked(folder := CorpusFolder(root)):
        yield folder


@pytest.fixture
def stage(corpus):
    """Stage a small next version, whose files differ from writer to writer but not their names."""
    whole = read_manifest(str(corpus))
    model, vocab = whole.tokenizer.model, whole.tokenizer.vocab

    def staged(folder, version=1):
        for file in (model, vocab):
            storage.write_bytes(folder.staged(file.path), (corpus / file.path).read_bytes())
        own = folder.write(f"{version}.txt", folder.attempt.encode())
        files = {"comparison": own, "sample": own, "other_files": []}
        runs = [whole.runs[0].model_copy(update={"run": n + 1}) for n in range(version)]
        tokenizer = whole.tokenizer.model_copy(update=files)
        return whole.model_copy(
            update={"tokenizer": tokenizer, "shards": [], "tables": {}, "runs": runs}
        )

    return staged


def write_derived(root):
    return lambda manifest: storage.write_bytes(f"{root}/views.sql", b"%d" % manifest.version)


def test_of_runs_that_start_together_one_gets_the_corpus(root):
    with ExitStack() as locks, ThreadPoolExecutor(4) as pool:
        tries = [pool.submit(locks.enter_context, locked(CorpusFolder(root))) for _ in range(4)]
        assert sorted(type(each.exception()).__name__ for each in tries) == [
            *["Busy"] * 3,
            "NoneType",
        ]
    with locked(folder := CorpusFolder(root)):
        assert os.path.isdir(folder.local_work)
    assert not os.path.exists(folder.local_work)
    assert storage.files_below(root) == [f"{folder.work_root}/lease"]


def test_a_run_that_died_blocks_only_other_machines(root):
    dead = CorpusFolder(root)
    lease = Lease(dead.work_root, dead.attempt)
    lease.replace(lease.read(), holder=dead.attempt)
    with pytest.raises(Busy), locked(CorpusFolder(root)):
        pass
    os.makedirs(dead.work.local)
    with locked(CorpusFolder(root)):
        assert not os.path.exists(dead.local_work)


def test_the_lease_is_renewed_and_its_loss_stops_the_run(root):
    with patch.object(leased, "RENEWAL_SECONDS", 0.1), locked(first := CorpusFolder(root)):
        lease = Lease(first.work_root, first.attempt)
        assert any(lease.read().writes > 1 for _ in range(2000))
        lease.change(holder="0")
        with pytest.raises(NewsmillError, match="taken the corpus over"):
            for _ in range(2000):
                first.work.raise_reported_failure()


def test_a_log_that_an_error_names_stays_until_the_next_run(root):
    with pytest.raises(NewsmillError), locked(folder := CorpusFolder(root)):
        Path(folder.work.log).touch()
        raise NewsmillError(f"Details are in {folder.work.log}")
    assert os.path.exists(folder.work.log)
    with locked(CorpusFolder(root)):
        assert not os.path.exists(folder.local_work)


@pytest.mark.parametrize("kind", ["ignores-if-match", "ignores-if-none-match"])
def test_a_server_that_ignores_conditions_is_refused(kind):
    root = s3.new_bucket(kind)
    with pytest.raises(InputError, match="conditional writes"), locked(CorpusFolder(root)):
        pass
    assert storage.files_below(root) == []


def test_other_objects_are_left_alone(root):
    storage.write_bytes(f"{root}/notes.txt", b"mine")
    for out in (root, f"{root}/notes.txt"):
        with pytest.raises(InputError, match="--out"), locked(CorpusFolder(out)):
            pass
    assert storage.files_below(root) == [f"{root}/notes.txt"]


def test_a_successor_has_its_own_copy_of_the_work(root):
    with locked(first := CorpusFolder(root)):
        resume(first.work, ["input"], THEN)
        storage.write_bytes(path := first.work.file("parts", 0), b"part")
        first.work.write_checkpoint("step", 0, path)
        with taken_over(root) as second:
            assert resume(second.work, ["input"], NOW) == THEN
            assert storage.files_below(first.own_work) == []
            storage.write_bytes(path, b"late")
            discard(first.work)
            with pytest.raises(LeaseLost):
                resume(first.work, ["input"], NOW)
            assert storage.read_bytes(*second.work.checkpoints("step", str, 1)) == b"part"
    with locked(third := CorpusFolder(root)):
        assert resume(third.work, ["other input"], NOW) == NOW
        assert not third.work.units_done()


def test_work_that_changes_while_it_is_copied_is_not_used(root):
    with locked(first := CorpusFolder(root)):
        resume(first.work, [], THEN)
        storage.write_bytes(first.work.file("parts", 0), b"part")
        going_on = patch.object(
            storage.objects(), "copy", lambda *_: first.work.write_checkpoint("step", 0)
        )
        with taken_over(root) as second, going_on:
            assert resume(second.work, [], NOW) == NOW


def test_a_writer_that_freezes_before_any_write_harms_nothing(stage):
    """Meanwhile another publishes up to version 2. Then the first goes on."""
    real, authors = objects_module._put_if, set()
    for fatal in count():
        root, writes, others = f"{s3.new_bucket()}/corpus", count(), []

        def put_if(*arguments, root=root, writes=writes, others=others, fatal=fatal):
            if next(writes) == fatal:
                # As in another process, which does not share the first writer's guard.
                with ThreadPoolExecutor(1) as pool:
                    others.append(pool.submit(publish_up_to_two, root, stage).result())
            return real(*arguments)

        with suppress(LeaseLost), locked(first := CorpusFolder(root)):
            manifest = stage(first)
            with patch.object(objects_module, "_put_if", put_if):
                publish(first, manifest, write_derived(root))
        if not others:
            break
        assert storage.objects().tags_below(root).items() >= others[0].items()
        assert read_manifest(root) == read_stored(root, 2)
        for file in read_stored(root, 1).files() + read_stored(root, 2).files():
            assert described(f"{root}/{file.path}", file.path) == file
        authors.add(read_stored(root, 1) == manifest)
    assert fatal > 5 and authors == {True, False}


def publish_up_to_two(root, stage):
    with taken_over(root) as folder:
        finish_publishing(folder, write_derived(root))
        resume(folder.work, [], NOW)
        if not storage.is_file(f"{root}/manifest.json"):
            publish(folder, stage(folder), write_derived(root))
        publish(folder, stage(folder, 2), write_derived(root))
    tags = storage.objects().tags_below(root)
    return {path: tag for path, tag in tags.items() if not path.startswith(folder.work_root)}


def test_a_version_is_never_published_twice_nor_pruned_without_the_lease(root, stage):
    published = publish_up_to_two(root, stage)
    with locked(folder := CorpusFolder(root)):
        with pytest.raises(NewsmillError, match="Another run has published version 2"):
            publish(folder, stage(folder, 2), write_derived(root))
        assert not finish_publishing(folder, write_derived(root))
        with taken_over(root), pytest.raises(LeaseLost):
            prune(folder, [])
    assert storage.objects().tags_below(root).items() >= published.items()


def test_publishing_that_failed_halfway_can_be_tried_again(root, stage):
    with locked(folder := CorpusFolder(root)):
        manifest = stage(folder)
        with patch.object(storage, "move_durably", side_effect=OSError), pytest.raises(OSError):
            publish(folder, manifest, write_derived(root))
        later = manifest.model_copy(deep=True)
        later.runs[-1].finished = NOW
        publish(folder, later, write_derived(root))
    assert read_manifest(root) == read_stored(root, 1) == manifest
