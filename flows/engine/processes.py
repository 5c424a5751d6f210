"""Child processes that can neither hang a run nor outlive it.

There are two kinds. A run's workers are forked from the fork server and killed when it is done with
them (`Children`, `supervise`). A Prefect server or a scheduled run gets a fresh interpreter and
time to stop (`spawned`). The standard library's pools would do for neither: their workers outlive a
killed parent, and Python 3.11's `ProcessPoolExecutor` cannot end one that is busy.
"""

import fcntl
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Self

from newsmill.flows.engine.fork_server import CONTEXT, warm_up
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work.folder import WorkFolder

Job = Callable[[], object]

# Ctrl-C and service managers signal all processes at once, but the server must outlast the run to
# record its end. So spawned children block those signals, and their parent sends this one.
STOP = signal.SIGUSR1
_SECONDS_TO_STOP = 5
_POLL_SECONDS = 0.5


class Children(list[BaseProcess]):
    """A group of forked processes, which are all killed on leaving the context."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for child in self:
            child.kill()
        for child in self:
            child.join()

    def start(self, job: Job) -> None:
        warm_up()
        process = CONTEXT.Process(target=_run_as_child, args=(job,), daemon=True)
        process.start()
        self.append(process)

    def watch(
        self, work: WorkFolder, tick: Callable[[], None], answer: Connection | None = None
    ) -> None:
        """Wait for a message on `answer` or, without one, for the first child to finish.

        Calls `tick` meanwhile, and raises as soon as a child fails or dies.
        """
        while True:
            wait([*(each.sentinel for each in self), *filter(None, [answer])], _POLL_SECONDS)
            codes, is_answered = [each.exitcode for each in self], answer and answer.poll()
            work.raise_reported_failure()
            tick()
            if is_answered or (not answer and codes[0] == 0):
                return
            for code in codes:
                if code is not None:
                    raise NewsmillError(_exit_message(code, work))


def supervise(work: WorkFolder, job: Job, tick: Callable[[], None]) -> None:
    """Run a job in a forked process and wait for it. Raises if it fails or dies."""
    with Children() as children:
        children.start(partial(_run_in, work, job))
        children.watch(work, tick)


@contextmanager
def spawned(job: Job) -> Iterator[BaseProcess]:
    """Run a job in a fresh interpreter. On leaving, it is sent `STOP`, and killed if it lingers.

    The job travels through a pipe, so no password in it shows in the list of processes.
    """
    process = multiprocessing.get_context("spawn").Process(target=_run_as_child, args=(job,))
    # Starting the tracker, as `start` would, unblocks the signals.
    resource_tracker.ensure_running()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
    try:
        try:
            process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        yield process
    finally:
        if process.pid:
            _stop(process, process.pid)


@contextmanager
def working_in(work: WorkFolder) -> Iterator[None]:
    """Send a child's output, and its failure if it has one, to the work folder."""
    # Beam, gRPC and SentencePiece write hundreds of lines, partly from C++.
    send_output_to(work.log)
    with work.reporting_failure():
        yield


def send_output_to(log: str | Path) -> None:
    """Append this process's standard output and error to a file from now on."""
    with open(log, "ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)


def _run_as_child(job: Job) -> None:
    # Ctrl-C is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The kernel sends SIGIO when the parent's pipe closes, which ends even a busy C++ library.
    if parent := multiprocessing.parent_process():
        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
        if not parent.is_alive():
            os._exit(1)
    job()


def _run_in(work: WorkFolder, job: Job) -> None:
    with working_in(work):
        job()


def _stop(process: BaseProcess, pid: int) -> None:
    try:
        if process.is_alive():
            os.kill(pid, STOP)
            process.join(_SECONDS_TO_STOP)
    finally:
        process.kill()
        process.join()


def _exit_message(code: int, work: WorkFolder) -> str:
    if code == -signal.SIGKILL:
        return (
            "A worker was killed, perhaps for want of memory. Run the command again to carry on, "
            "with fewer --workers or smaller sample.budgets if memory is short."
        )
    return f"A worker ended with status {code}. Is the disk full? Details are in {work.log}"
