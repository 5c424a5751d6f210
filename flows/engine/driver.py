"""What the direct runner's processes do: one drives each pipeline, and the others work for it.

`FnApiRunner` is named outright, as `DirectRunner` first tries to download Prism. Its own workers
would each import Beam anew, and the death of one would hang the driver for good.
"""

from multiprocessing.connection import Connection
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability import python_urns
from apache_beam.runners.portability.fn_api_runner import worker_handlers
from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner
from apache_beam.runners.worker.sdk_worker import SdkHarness
from apache_beam.transforms.environments import SubprocessSDKEnvironment

from newsmill.flows.engine.loopback import LOOPBACK, listen_on_loopback_only
from newsmill.flows.engine.processes import working_in
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.pipelines import Pipeline


def drive(orders: Connection, workers: list[Connection]) -> None:
    """Runs in a process of its own, so what it changes in Beam and gRPC goes no further."""
    listen_on_loopback_only()
    while True:
        work, pipeline, width = orders.recv()
        with working_in(work):
            _run(work, pipeline, workers[:width])
        orders.send(None)


def serve_as_worker(invitations: Connection) -> None:
    while True:
        work, control_address, worker_id = invitations.recv()
        with working_in(work):
            SdkHarness(control_address, worker_id=worker_id).run()
        invitations.send(None)


def _run(work: WorkFolder, pipeline: Pipeline, idle: list[Connection]) -> None:
    """Without workers the driver is its own, which spares gRPC."""

    @worker_handlers.WorkerHandler.register_environment(python_urns.SUBPROCESS_SDK, bytes)
    class WaitingWorker(worker_handlers.GrpcWorkerHandler):
        def __init__(self, _payload: bytes, *connection: Any) -> None:
            super().__init__(*connection)

        def host_from_worker(self) -> str:
            return LOOPBACK

        def start_worker(self) -> None:
            self._worker = idle.pop()
            self._worker.send((work, self.control_address, self.worker_id))

        def stop_worker(self) -> None:
            self._worker.recv()

    ours = SubprocessSDKEnvironment.from_command_string("newsmill worker") if idle else None
    options = PipelineOptions([], direct_num_workers=len(idle) or 1, save_main_session=False)
    with beam.Pipeline(FnApiRunner(ours), options) as root:
        root | pipeline
