import ipaddress
import os
import resource
import signal
import subprocess
import time
from contextlib import closing, suppress
from types import SimpleNamespace
from unittest.mock import patch

import psutil
import pytest

from newsmill.flows.engine.cores import usable_cores
from newsmill.transforms.stages.publishing.publish import publish
from support import NEWSMILL, contents, here, newsmill

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("warm_workers")]


class Running:
    """A run that is held still while both of its workers are cleaning."""

    def __init__(self, source, out, model_file):
        self.out = out
        self.arguments = ["run", source, "--out", out, "--no-prefect", "--tokenizer", model_file]
        self.process = subprocess.Popen(
            [NEWSMILL, *self.arguments, "--workers", "2"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        while not list(out.glob("newsmill-work/run/checkpoints/clean/0*")):
            assert self.process.poll() is None
            time.sleep(0.005)
        os.killpg(self.process.pid, signal.SIGSTOP)
        self.family = psutil.Process(self.process.pid).children(recursive=True)
        forked = [each for each in self.family if each.ppid() != self.process.pid]
        (self.driver,) = [each for each in forked if listening(each)]
        self.workers = [each for each in forked if each != self.driver]

    def finish(self):
        os.killpg(self.process.pid, signal.SIGCONT)
        _, errors = self.process.communicate(timeout=120)
        deadline = time.monotonic() + 60
        while any(map(is_alive, self.family)):
            assert time.monotonic() < deadline, "a process outlived the run"
            time.sleep(0.05)
        assert "Traceback" not in errors
        return self.process.returncode, errors

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)


def listening(process):
    return [each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def running(large_source, model_file, tmp_path):
    with closing(Running(large_source, tmp_path / "out", model_file)) as run:
        yield run


@pytest.fixture(scope="module")
def watched(large_source, model_file, tmp_path_factory):
    """A run that was only looked at while it was held, with what was seen."""
    out = tmp_path_factory.mktemp("watched") / "out"
    with closing(Running(large_source, out, model_file)) as run:
        seen = SimpleNamespace(
            out=out,
            addresses=listening(run.driver),
            channels=[len(worker.net_connections()) for worker in run.workers],
            refusal=here(*run.arguments, status=2).stderr,
        )
        assert run.finish()[0] == 0
    return seen


def test_one_file_is_shared_among_workers_that_talk_on_loopback_only(watched):
    for address in map(ipaddress.ip_address, watched.addresses):
        assert (getattr(address, "ipv4_mapped", None) or address).is_loopback
    # Each has been sent a bundle, for which it opens a data channel beside its control channel.
    assert len(watched.channels) == 2 and min(watched.channels) > 1
    assert "Another run is writing" in watched.refusal


def finishes_like(running, undisturbed):
    """The same command does only what is left, and ends with the same corpus."""
    assert not (running.out / "manifest.json").exists()
    done = next(running.out.glob("newsmill-work/run/checkpoints/clean/0*"))
    os.link(done, kept := running.out.with_name("checkpoint"))
    links = []
    with patch("newsmill.flows.stages.publish", side_effect=watching(publish, kept, links)):
        assert "Carrying on" in here(*running.arguments, "--set=run.workers=1").stderr
    assert links == [2]
    assert contents(running.out) == undisturbed
    assert not (running.out / "newsmill-work").exists()


def watching(function, file, links):
    def counting(*arguments):
        links.append(file.stat().st_nlink)
        return function(*arguments)

    return counting


@pytest.fixture(scope="module")
def undisturbed(watched):
    return contents(watched.out)


def test_a_killed_worker_ends_the_run(running, undisturbed):
    running.workers[0].kill()
    status, errors = running.finish()
    assert status == 1 and "A worker was killed" in errors
    finishes_like(running, undisturbed)


def test_ctrl_c(running, undisturbed):
    os.killpg(running.process.pid, signal.SIGINT)
    assert running.finish()[0] == 130
    finishes_like(running, undisturbed)


def test_no_process_outlives_a_killed_run_and_its_lock_blocks_nobody(running, undisturbed):
    running.process.kill()
    assert running.finish()[0] == -signal.SIGKILL
    finishes_like(running, undisturbed)


def test_a_full_disk(large_source, model_file, tmp_path, undisturbed):
    def with_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    arguments = ["run", large_source, "--out", tmp_path, "--no-prefect", "--tokenizer", model_file]
    assert "too large" in newsmill(*arguments, status=1, preexec_fn=with_small_files).stderr
    assert not (tmp_path / "manifest.json").exists()
    here(*arguments, "--workers=1")
    assert contents(tmp_path) == undisturbed


def test_a_containers_quota_limits_the_cores(tmp_path):
    limit = tmp_path / "cpu.max"
    limit.write_text("50000 100000\n")
    assert usable_cores(str(limit)) == 1
    limit.write_text("max 100000\n")
    assert usable_cores(str(limit)) == len(os.sched_getaffinity(0))
