import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

import s3
from clusters import dask_cluster, wait_for, write_slowly
from newsmill.flows.engine.cluster import ClusterWorkers
from newsmill.flows.engine.direct import DirectWorkers
from newsmill.flows.engine.executor import BeamExecutor
from newsmill.flows.engine.runners import Cluster
from newsmill.flows.progress import Progress
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.chunk_files import cut_source
from newsmill.transforms.stages.reading.discover import discover
from newsmill.transforms.stages.reading.selection import Selection
from newsmill.transforms.stages.reading.units import Unit
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.pipelines import ForEachUnit
from support import CHECKOUT, NEWSMILL, contents, here, run_here, story, write_jsonl

pytestmark = pytest.mark.slow

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    # So that the workers find `write_slowly`.
    environment = {"PYTHONPATH": f"{CHECKOUT}/tests:{os.environ.get('PYTHONPATH', '')}"}
    with dask_cluster(tmp_path_factory.mktemp("dask"), environment=environment) as cluster:
        yield cluster


@pytest.fixture
def executor(dask, tmp_path):
    (tmp_path / "run").mkdir()
    session = ClusterWorkers(Cluster("dask", dask.address), str(tmp_path))
    return BeamExecutor(WorkFolder(f"{tmp_path}/run"), DirectWorkers(1), Progress(), session)


@pytest.fixture
def small_source(tmp_path):
    return write_jsonl(tmp_path / "articles.jsonl", [story(1)])


@pytest.mark.usefixtures("small_partitions")
def test_both_workers_work_on_object_storage(dask, spread_source, model_file, on_direct):
    bucket = s3.new_bucket()
    sources, out = s3.upload(spread_source.parent, f"{bucket}/articles"), f"{bucket}/corpus"
    with distributed.get_task_stream(dask.client) as stream:
        done = run_here(sources, "--out", out, "--tokenizer", model_file, *dask.flags)
    assert contents(out) == on_direct
    assert "Dask workers: 2" in done.stderr
    busy = {task["worker"] for task in stream.data if "apply_dofn" in str(task["key"])}
    assert busy == set(dask.workers())


@pytest.mark.usefixtures("small_partitions")
def test_a_killed_worker_changes_nothing(dask, spread_source, model_file, tmp_path, on_direct):
    def kill_amid_a_shuffle():
        wait_for(
            lambda: list(
                tmp_path.glob("newsmill-work/run/checkpoints/links and texts, key by link/0*")
            )
        )
        names = dask.workers()
        busy = wait_for(lambda: [at for at, tasks in dask.client.processing().items() if tasks])
        dask.kill_worker(names[busy[0]])

    with ThreadPoolExecutor() as pool:
        killed = pool.submit(kill_amid_a_shuffle)
        run_here(spread_source, "--out", tmp_path, "--tokenizer", model_file, *dask.flags)
        killed.result()
    dask.add_worker()
    assert contents(tmp_path) == on_direct
    assert not (tmp_path / "newsmill-work").exists()


def test_a_killed_driver_leaves_no_work_and_the_next_run_carries_on(
    dask, spread_source, model_file, tmp_path, on_direct
):
    arguments = ["run", spread_source, "--out", tmp_path, "--no-prefect", "--tokenizer", model_file]
    with subprocess.Popen([NEWSMILL, *arguments, *dask.flags], stderr=subprocess.DEVNULL) as driver:
        wait_for(
            lambda: list(
                tmp_path.glob("newsmill-work/run/checkpoints/links and texts, key by link/0*")
            )
        )
        driver.kill()
    wait_for(
        lambda: not dask.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
    )
    assert not list(tmp_path.glob("newsmill-work/run/checkpoints/links and texts done/0*"))
    assert "Carrying on" in here(*arguments, "--workers=1").stderr
    assert contents(tmp_path) == on_direct
    assert not (tmp_path / "newsmill-work").exists()


def test_after_ctrl_c_a_unit_that_is_under_way_writes_nothing(dask, executor, tmp_path):
    def interrupt():
        if (tmp_path / "began").exists():
            raise KeyboardInterrupt

    work = partial(write_slowly, tmp_path)
    pipeline = ForEachUnit("slow", work, [(0, None)])
    pipeline.work = executor.work
    with pytest.raises(KeyboardInterrupt):
        executor.cluster.run_pipeline(pipeline, executor.work, interrupt)
    (tmp_path / "go on").touch()
    executing = partial(dask.client.run, lambda dask_worker: dask_worker.state.executing_count)
    wait_for(lambda: not any(executing().values()))
    assert (tmp_path / "tried").exists()
    assert not (tmp_path / "late").exists()
    assert not executor.work.units_done()


def test_a_fault_in_a_unit_says_where_its_details_are(dask, executor):
    with pytest.raises(NewsmillError, match=r"ZeroDivisionError.*\n.*has the details in its log"):
        executor.for_each("divide", divmod, [(1, 0)], tuple[int, int])
    wait_for(lambda: "ZeroDivisionError" in dask.logs())


def test_a_password_shows_nowhere(dask, executor, tmp_path):
    pytest.importorskip("adbc_driver_postgresql")
    with socket.socket() as closed, distributed.get_task_stream(dask.client) as stream:
        closed.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{closed.getsockname()[1]}/news"
        [source] = discover([f"postgresql://me:hunter2@{place}"], "/out", SourceSettings()).found
        unit = Unit(source, 0, Selection("SELECT 1", ("title",), (), "articles", "row", ""))
        with pytest.raises(NewsmillError) as failure:
            executor.for_each(
                "read", partial(cut_source, executor.work.root, SourceSettings()), [(0, unit)], list
            )
        wait_for(lambda: place in dask.logs())
    # The dashboard shows keys, transitions and events.
    told = dask.client.run_on_scheduler(lambda dask_scheduler: ascii(dask_scheduler.transition_log))
    assert "apply_dofn" in told and "hunter2" in source.address
    stored = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    shown = (failure.value, told, stream.data, dask.client.get_events(), dask.logs(), stored)
    assert "hunter2" not in ascii(shown)


def refusal(dask, source, out, *flags, status=1):
    """A run that is stopped before any work."""
    errors = run_here(source, "--out", out, *dask.flags, *flags, status=status).stderr
    assert "extract" not in errors and not out.exists()
    return errors


def test_a_worker_without_the_package(dask, small_source, tmp_path):
    name = dask.add_worker("--preload", "import sys; sys.modules['newsmill'] = None")
    try:
        errors = refusal(dask, small_source, tmp_path / "out")
        [address] = [at for at, each in dask.workers().items() if each == name]
    finally:
        dask.kill_worker(name)
    assert f"The Dask worker {address} lacks newsmill" in errors


def test_a_worker_with_another_version(dask, small_source, tmp_path):
    (record := tmp_path / "older" / "newsmill-0.0.1.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Name: newsmill\nVersion: 0.0.1\n")
    name = dask.add_worker("--preload", f"import sys; sys.path.insert(0, {str(record.parent)!r})")
    try:
        assert "has newsmill 0.0.1" in refusal(dask, small_source, tmp_path / "out")
    finally:
        dask.kill_worker(name)


def test_workers_that_see_other_files(dask, small_source, tmp_path, monkeypatch):
    # One name that means another folder in each process.
    own = Path("/proc/self/cwd")
    if not own.exists():
        pytest.skip("there is no /proc")
    monkeypatch.chdir(tmp_path)
    errors = refusal(dask, small_source, own / "out")
    assert "(like 1 more) cannot read the run's work folder" in errors
    assert "cannot read a source" in refusal(dask, own / small_source.name, tmp_path / "out")


def test_beams_options_are_checked(dask, small_source, tmp_path):
    refused = partial(refusal, dask, small_source, tmp_path / "out", "--beam", status=2)
    assert "Did you mean dask_npartitions?" in refused("dask_npartition=4")
    assert "invalid int value" in refused("dask_npartitions=many")


def test_a_rule_that_a_worker_cannot_import_is_refused_beforehand(
    dask, small_source, model_file, tmp_path, monkeypatch
):
    (tmp_path / "only_here.py").write_text("upper = str.upper")
    rule = "--set", 'cleaning.rules=["only_here:upper"]'
    run = small_source, "--out", tmp_path / "out", "--tokenizer", model_file, *rule, *dask.flags
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    refusal = run_here(*run, status=1).stderr
    assert "cannot run a rule of yours" in refusal and "No module named 'only_here'" in refusal
