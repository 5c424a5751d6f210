"""Real clusters, each part in a process of its own, with every port on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from newsmill.transforms.base import storage

DASK = Path(sys.executable).with_name("dask")
# Dask serves HTTP on the dashboard's address even without a dashboard.
_ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

_ANY_BEAM_SERVER = """
import pathlib, sys, threading
from newsmill.flows.engine.loopback import LOOPBACK, listen_on_loopback_only
listen_on_loopback_only()
{start}
pathlib.Path(sys.argv[1]).write_text(f"{{LOOPBACK}}:{{port}}")
threading.Event().wait()
"""
_JOB_SERVICE = """
from apache_beam.runners.portability.fn_api_runner.worker_handlers import ExternalWorkerHandler
from apache_beam.runners.portability.local_job_service import LocalJobServicer
# It would send the workers to the machine's name.
ExternalWorkerHandler.host_from_worker = lambda handler: LOOPBACK
service = LocalJobServicer(".")
port = service.start_grpc_server()
"""
_WORKER_POOL = """
from apache_beam.runners.worker.worker_pool_main import BeamFnExternalWorkerPoolServicer
address, server = BeamFnExternalWorkerPoolServicer.start()
port = address.rpartition(":")[2]
"""


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def write_slowly(folder, *_unit):
    """Work that is held in the middle of a file until the test lets it go on."""
    with storage.create(str(folder / "late")):
        (folder / "began").touch()
        wait_for((folder / "go on").exists)
        (folder / "tried").touch()


class Processes:
    def __init__(self, folder, environment=None):
        self.folder, self._environment, self.started = Path(folder), environment or {}, {}

    def start(self, name, *command, **environment):
        with open(self.folder / f"{name}.log", "w") as log:
            self.started[name] = subprocess.Popen(
                command,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                env=os.environ | self._environment | environment,
            )
        return self.started[name]

    def written(self, name, file):
        """What the process `name` puts in `file` once it listens."""

        def text():
            assert self.started[name].poll() is None, self.logs()
            return file.exists() and file.read_text()

        return wait_for(text)

    def logs(self):
        return "".join(path.read_text() for path in sorted(self.folder.glob("*.log")))

    def stop(self):
        for process in self.started.values():
            process.kill()
            process.wait()


class Dask(Processes):
    def start_scheduler(self):
        # Imported here, so that collecting the other tests does not wait for it.
        import distributed

        file = self.folder / "scheduler.json"
        place = ["--port", "0", "--scheduler-file", file]
        self.start("scheduler", DASK, "scheduler", *place, *_ON_LOOPBACK)
        wait_for(lambda: self.written("scheduler", file).rstrip().endswith("\n}"))
        self.address = json.loads(file.read_text())["address"]
        self.flags = ["--runner", "dask", "--scheduler", self.address]
        self.client = distributed.Client(self.address, set_as_default=False)

    def start_worker(self, *flags, **environment):
        name = f"worker-{len(self.started)}"
        ours = ["--name", name, "--nthreads", "1", "--no-nanny", "--local-directory", "."]
        self.start(name, DASK, "worker", self.address, *ours, *_ON_LOOPBACK, *flags, **environment)
        return name

    def add_worker(self, *flags, **environment):
        name = self.start_worker(*flags, **environment)
        wait_for(lambda: name in self.workers().values())
        return name

    def kill_worker(self, name):
        self.started[name].kill()
        wait_for(lambda: name not in self.workers().values())

    def workers(self):
        """Their names, by address."""
        workers = self.client.scheduler_info(n_workers=-1)["workers"]
        return {address: worker["name"] for address, worker in workers.items()}


@contextmanager
def dask_cluster(folder, workers=2, environment=None, worker_flags=()):
    cluster = Dask(folder, environment)
    try:
        cluster.start_scheduler()
        with cluster.client:
            # All at once, as each takes seconds to start.
            names = {cluster.start_worker(*worker_flags) for _ in range(workers)}
            wait_for(lambda: names <= set(cluster.workers().values()))
            yield cluster
    finally:
        cluster.stop()


@contextmanager
def job_service(folder):
    """Beam's local job service, and an external pool of workers."""
    servers, codes = Processes(folder), {"service": _JOB_SERVICE, "pool": _WORKER_POOL}
    try:
        for name, code in codes.items():
            servers.start(name, sys.executable, "-c", _ANY_BEAM_SERVER.format(start=code), name)
        service, pool = (servers.written(name, servers.folder / name) for name in codes)
        servers.flags = [
            "--runner=portable",
            f"--beam=job_endpoint={service}",
            "--beam=environment_type=EXTERNAL",
            f"--beam=environment_config={pool}",
        ]
        yield servers
    finally:
        servers.stop()
