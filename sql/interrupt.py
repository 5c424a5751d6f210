"""Letting Ctrl-C stop a query."""

import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb


@contextmanager
def interruptible(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """DuckDB does not heed signals while it waits for its threads, so one of ours listens."""
    listening, signalled = socket.socketpair()
    signalled.setblocking(False)

    def listen() -> None:
        with listening:
            while numbers := listening.recv(64):
                if {signal.SIGINT, signal.SIGTERM} & set(numbers):
                    connection.interrupt()

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    before = signal.set_wakeup_fd(signalled.fileno())
    try:
        yield
    finally:
        signal.set_wakeup_fd(before)
        signalled.close()
        listener.join()
