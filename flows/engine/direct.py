"""Beam's direct runner, in processes that run one pipeline after another and so stay warm.

One process drives each pipeline, and the others work for it. Beam's own worker processes would each
import Beam anew, and the death of one would hang the driver for good. `FnApiRunner` is named
outright, as `DirectRunner` first tries to download Prism.
"""

import pickle
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability import python_urns
from apache_beam.runners.portability.fn_api_runner import worker_handlers
from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner
from apache_beam.runners.worker.sdk_worker import SdkHarness
from apache_beam.transforms.environments import SubprocessSDKEnvironment

from newsmill.flows.engine.loopback import LOOPBACK, listen_on_loopback_only
from newsmill.flows.engine.processes import Children, working_in
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.pipelines import Pipeline


class DirectWorkers:
    """A driver and up to `size` workers. Each starts when a pipeline first needs it."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._resources = ExitStack()
        self._children: Children | None = None

    def run_pipeline(
        self,
        pipeline: Pipeline,
        workers: int,
        work: WorkFolder,
        tick: Callable[[], None],
    ) -> None:
        """Run a pipeline on that many workers. Any failure ends all processes at once."""
        try:
            children = self._children or self._start_driver()
            # In place of a single worker, the driver does the work itself, which spares gRPC.
            count = workers if workers > 1 else 0
            for number in range(len(children) - 1, count):
                children.start(partial(_worker_main, self._worker_ends[number]))
            # A large message does not fit the pipe, and a dead driver would never take it.
            message = pickle.dumps((work, pipeline, count))
            Thread(target=_send, args=(self._to_driver, message), daemon=True).start()
            children.watch(work, tick, self._to_driver)
            self._to_driver.recv()
        except BaseException:
            self.dismiss()
            raise

    def dismiss(self) -> None:
        """End the processes, which gives their memory back."""
        self._children = None
        self._resources.close()

    def _start_driver(self) -> Children:
        # All ends stay open here, so that a death shows as such, and not as a broken pipe.
        self._to_driver, to_parent = self._pipe()
        pipes = [self._pipe() for _ in range(self.size)]
        to_workers, self._worker_ends = [one for one, _ in pipes], [other for _, other in pipes]
        self._children = self._resources.enter_context(Children())
        self._children.start(partial(_driver_main, to_parent, to_workers))
        return self._children

    def _pipe(self) -> tuple[Connection, Connection]:
        one, other = map(self._resources.enter_context, Pipe())
        return one, other


def _send(pipe: Connection, message: bytes) -> None:
    with suppress(OSError):
        pipe.send_bytes(message)


def _driver_main(parent: Connection, workers: list[Connection]) -> None:
    """Run each pipeline that the parent sends. Its changes to Beam and gRPC stay in its process."""
    listen_on_loopback_only()
    while True:
        work, pipeline, count = parent.recv()
        with working_in(work):
            _drive(work, pipeline, workers[:count])
        parent.send(None)


def _worker_main(driver: Connection) -> None:
    """Work for each pipeline whose address the driver sends."""
    while True:
        work, control_address, worker_id = driver.recv()
        with working_in(work):
            SdkHarness(control_address, worker_id=worker_id).run()
        driver.send(None)


def _drive(work: WorkFolder, pipeline: Pipeline, idle: list[Connection]) -> None:
    """Run a pipeline on the `idle` workers, or in this process if there are none."""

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
