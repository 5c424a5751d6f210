import socket

import pytest

from clusters import dask_cluster
from newsmill.flows.engine import on_dask, runners
from newsmill.flows.engine.runners import Cluster, checked_cluster
from newsmill.transforms.errors import NewsmillError
from support import run_here, story, write_jsonl

pytestmark = pytest.mark.slow


@pytest.fixture
def refused(tmp_path):
    def run(*flags, status=2):
        source = write_jsonl(tmp_path / "articles.jsonl", [story(1)])
        errors = run_here(source, "--out", tmp_path / "out", *flags, status=status).stderr
        assert not (tmp_path / "out").exists()
        return errors

    return run


@pytest.fixture
def port():
    """Ours, and not listening."""
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        yield ours


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--runner ray", "Choose from direct, dask"),
        ("--runner dask", "needs --scheduler"),
        ("--scheduler somewhere:1", "goes with --runner dask"),
        ("--runner dask --scheduler no-port", "HOST:PORT"),
        ("--runner dask --scheduler tcp://[:x", "HOST:PORT"),
        ("--beam job_name=x", "other than direct"),
        ("--runner portable", "needs --beam job_endpoint"),
        ("--runner portable --beam a:b", "NAME=VALUE"),
        ("--runner portable --beam runner=x", "with --runner"),
    ],
)
def test_wrong_usage(refused, flags, message):
    assert message in refused(*flags.split())


def test_beams_spellings():
    assert checked_cluster("DirectRunner", None, []) is None
    chosen = checked_cluster("FlinkRunner", None, ["--parallelism=4", "a=b=c d", "streaming"])
    assert chosen == Cluster("flink", "", ("--parallelism=4", "--a=b=c d", "--streaming"))


def test_a_server_that_is_not_there(refused, port, monkeypatch):
    monkeypatch.setattr(runners, "_PATIENCE_SECONDS", 0.3)
    address = f"127.0.0.1:{port.getsockname()[1]}"
    errors = refused("--runner", "dask", "--scheduler", f"tcp://{address}", status=1)
    assert f"No Dask scheduler answers at tcp://{address}" in errors
    errors = refused("--runner", "portable", "--beam", f"job_endpoint={address}", status=1)
    assert f"No job service answers at {address}" in errors


def test_a_scheduler_without_workers(tmp_path, monkeypatch):
    monkeypatch.setattr(on_dask, "_FIRST_WORKER_SECONDS", 0.3)
    with dask_cluster(tmp_path, workers=0) as dask, pytest.raises(NewsmillError, match="no worker"):
        on_dask.check(Cluster("dask", dask.address), None, None, None)


def test_a_port_that_is_no_schedulers(port, monkeypatch):
    monkeypatch.setattr(on_dask, "_CONNECT_SECONDS", 0.5)
    port.listen()
    with pytest.raises(NewsmillError, match="does not answer as one"):
        on_dask.check(Cluster("dask", f"127.0.0.1:{port.getsockname()[1]}"), None, None, None)
