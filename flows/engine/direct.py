"""Beam's direct runner, with workers that we start and ports that stay on loopback.

`FnApiRunner` is named outright, as `DirectRunner` first tries to download Prism. Its own workers
would each import Beam anew, and the death of one would hang the driver for good.
"""

import multiprocessing
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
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
from newsmill.flows.engine.processes import supervise
from newsmill.transforms.pipelines import Pipeline
from newsmill.transforms.work.scratch import Scratch


def run_pipeline(
    pipeline: Callable[[], Pipeline], workers: int, scratch: Scratch, tick: Callable[[], None]
) -> None:
    if workers == 1:
        supervise(scratch, partial(_drive_alone, pipeline), [], tick)
        return
    with ExitStack() as stack:
        pipes = [multiprocessing.Pipe(duplex=False) for _ in range(workers)]
        receivers = [stack.enter_context(receiver) for receiver, _ in pipes]
        senders = [stack.enter_context(sender) for _, sender in pipes]
        helpers = [partial(_work, receiver) for receiver in receivers]
        supervise(scratch, partial(_drive, pipeline, senders), helpers, tick)


def _drive_alone(pipeline: Callable[[], Pipeline]) -> None:
    """The driver is its own worker, which spares a process and gRPC."""
    with beam.Pipeline(FnApiRunner(), PipelineOptions([], save_main_session=False)) as root:
        root | pipeline()


def _work(invitation: Connection) -> None:
    control_address, worker_id = invitation.recv()
    SdkHarness(control_address, worker_id=worker_id).run()


def _drive(pipeline: Callable[[], Pipeline], workers: list[Connection]) -> None:
    """Runs in a process of its own, so what it changes in Beam and gRPC goes no further."""
    listen_on_loopback_only()
    idle = list(workers)

    @worker_handlers.WorkerHandler.register_environment(python_urns.SUBPROCESS_SDK, bytes)
    class WaitingWorker(worker_handlers.GrpcWorkerHandler):
        def __init__(self, _payload: bytes, *connection: Any) -> None:
            super().__init__(*connection)

        def host_from_worker(self) -> str:
            return LOOPBACK

        def start_worker(self) -> None:
            idle.pop().send((self.control_address, self.worker_id))

        def stop_worker(self) -> None:
            """The supervisor ends the workers."""

    runner = FnApiRunner(SubprocessSDKEnvironment.from_command_string("newsmill worker"))
    options = PipelineOptions([], direct_num_workers=len(workers), save_main_session=False)
    with beam.Pipeline(runner, options) as root:
        root | pipeline()
