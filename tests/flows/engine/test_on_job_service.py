import ipaddress
from pathlib import Path

import psutil
import pytest

from clusters import job_service
from support import contents, run_here, story, write_jsonl

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with job_service(tmp_path_factory.mktemp("portable")) as servers:
        yield servers


@pytest.mark.usefixtures("small_partitions")
def test_the_corpus_is_the_direct_runners(service, build, spread_source, on_direct):
    pool = psutil.Process(service.started["pool"].pid)
    written = pool.io_counters().write_chars
    out, done = build(spread_source, *service.flags, "--beam", "paralelism=2")
    assert contents(out) == on_direct
    assert pool.io_counters().write_chars - written > spread_source.stat().st_size / 2
    assert "Beam has no option paralelism." in done.stderr
    for process in service.started.values():
        for connection in psutil.Process(process.pid).net_connections():
            address = ipaddress.ip_address(connection.laddr.ip)
            assert (getattr(address, "ipv4_mapped", None) or address).is_loopback


def test_a_worker_that_cannot_see_the_output(service, tmp_path, monkeypatch):
    if not Path("/proc/self/cwd").exists():
        pytest.skip("there is no /proc")
    monkeypatch.chdir(tmp_path)
    source = write_jsonl(tmp_path / "articles.jsonl", [story(1)])
    errors = run_here(source, "--out", "/proc/self/cwd/out", *service.flags, status=1).stderr
    assert "cannot read the run's work folder" in errors and "Traceback" not in errors
    assert errors.endswith("or the run is over.\n")
    assert not (service.folder / "out").exists()
