"""Long-lived children, which their parent stops in order and which never outlive it."""

import multiprocessing
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess

from newsmill.flows.engine.processes import Job, end_with_parent

# Ctrl-C and service managers signal all processes at once, but the server must outlast the run to
# record its end. So children block those signals, and their parent sends this one.
STOP = signal.SIGUSR1
_SECONDS_TO_STOP = 5


@contextmanager
def child(job: Job) -> Iterator[BaseProcess]:
    """The job travels through a pipe, so no password in it shows in the list of processes."""
    process = multiprocessing.get_context("spawn").Process(target=_work, args=(job,))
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


def _work(job: Job) -> None:
    end_with_parent()
    job()


def _stop(process: BaseProcess, pid: int) -> None:
    try:
        if process.is_alive():
            os.kill(pid, STOP)
            process.join(_SECONDS_TO_STOP)
    finally:
        process.kill()
        process.join()
