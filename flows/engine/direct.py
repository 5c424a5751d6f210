"""Beam's direct runner, in processes that serve one pipeline after another and so stay warm."""

import pickle
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from threading import Thread

from newsmill.flows.engine.driver import drive, serve_as_worker
from newsmill.flows.engine.processes import Children
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.pipelines import Pipeline


class DirectWorkers:
    """A driver and up to `size` workers. Each starts when a pipeline first needs it."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._held = ExitStack()
        self._children: Children | None = None

    def run_pipeline(
        self,
        pipeline: Pipeline,
        workers: int,
        work: WorkFolder,
        tick: Callable[[], None],
    ) -> None:
        """Any failure ends all processes at once."""
        try:
            children = self._children or self._start_driver()
            # A driver without workers is its own.
            width = workers if workers > 1 else 0
            for number in range(len(children) - 1, width):
                children.start(partial(serve_as_worker, self._invitations[number]))
            # A large order does not fit the pipe, and a dead driver would never take it.
            order = pickle.dumps((work, pipeline, width))
            Thread(target=_send, args=(self._orders, order), daemon=True).start()
            children.watch(work, tick, self._orders)
            self._orders.recv()
        except BaseException:
            self.dismiss()
            raise

    def dismiss(self) -> None:
        """End the processes, which gives their memory back."""
        self._children = None
        self._held.close()

    def _start_driver(self) -> Children:
        # All ends stay open here, so that a death shows as such, and not as a broken pipe.
        (self._orders, taken), *others = (self._pipe() for _ in range(1 + self.size))
        self._invitations = [theirs for _, theirs in others]
        self._children = self._held.enter_context(Children())
        self._children.start(partial(drive, taken, [drivers for drivers, _ in others]))
        return self._children

    def _pipe(self) -> tuple[Connection, Connection]:
        one, other = map(self._held.enter_context, Pipe())
        return one, other


def _send(orders: Connection, order: bytes) -> None:
    with suppress(OSError):
        orders.send_bytes(order)
