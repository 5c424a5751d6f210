"""A Prefect server of our own, on loopback.

Prefect's launcher stops its server only in an exit handler, so a killed run would leave an orphan.
"""

import os
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection, HTTPException
from multiprocessing.process import BaseProcess
from pathlib import Path

from newsmill.flows.engine.processes import STOP, send_output_to, spawned
from newsmill.transforms.errors import NewsmillError

HOST = "127.0.0.1"
_SECONDS_TO_START = 300


@dataclass(frozen=True)
class OwnServer:
    address: str
    process: BaseProcess
    log: Path

    def check_alive(self) -> None:
        if not self.process.is_alive():
            raise NewsmillError(f"Prefect's server has ended. Details are in {self.log}")


@contextmanager
def own_server(home: Path, port: int, *, temporary: bool) -> Iterator[OwnServer]:
    """Run a server, on `port` if that is free. A temporary one has no UI and no scheduler."""
    home.mkdir(parents=True, exist_ok=True)
    log = home / "newsmill-server.log"
    with (
        _listener(port) as listener,
        spawned(partial(_serve, listener, home, log, temporary)) as process,
    ):
        port = listener.getsockname()[1]
        # Now a request waits until the server is ready, and fails as soon as it dies.
        listener.close()
        probe = HTTPConnection(HOST, port, timeout=_SECONDS_TO_START)
        try:
            probe.request("GET", "/api/health")
            probe.getresponse()
        except (OSError, HTTPException):
            raise NewsmillError(f"Prefect's server did not start. Details are in {log}") from None
        finally:
            probe.close()
        yield OwnServer(f"http://{HOST}:{port}", process, log)


def _listener(port: int) -> socket.socket:
    with suppress(OSError):
        return socket.create_server((HOST, port))
    return socket.create_server((HOST, 0))


def _serve(listener: socket.socket, home: Path, log: Path, temporary: bool) -> None:
    send_output_to(log)
    defaults = {
        # Without a host, the UI works on any port, and through an SSH tunnel.
        "PREFECT_UI_API_URL": "/api",
        # Else Prefect copies the UI within its installation, which may be read-only.
        "PREFECT_UI_STATIC_DIRECTORY": str(home / "ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # Else any page in the user's browser may call the API.
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": f"http://{HOST}:{listener.getsockname()[1]}",
        "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    }
    os.environ.update(defaults | dict(os.environ))
    os.environ["PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"] = "WARNING"
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=temporary, final=True)
    # An open browser tab must not hold up the end.
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1))
    signal.signal(STOP, lambda *_: setattr(server, "should_exit", True))
    server.run([listener])
    # The database is closed. Tearing down the interpreter would take seconds more.
    os._exit(0)
