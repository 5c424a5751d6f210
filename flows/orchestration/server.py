"""A Prefect server of our own, on loopback.

Prefect's launcher stops its server only in an exit handler, so a killed run would leave an orphan.
"""

import gc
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
# All that a run calls. FastAPI builds every other route too, as soon as a request passes it.
_ROUTERS_OF_A_RUN = (
    "flows",
    "flow_runs",
    "task_runs",
    "logs",
    "artifacts",
    "events",
    "csrf_token",
    "admin",
)


@dataclass(frozen=True)
class OwnServer:
    port: int
    process: BaseProcess

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.port}"

    def wait_until_ready(self) -> None:
        # The port is bound, so a request waits for the server, and fails as soon as it dies.
        probe = HTTPConnection(HOST, self.port, timeout=_SECONDS_TO_START)
        try:
            probe.request("GET", "/api/health")
            probe.getresponse()
        except (OSError, HTTPException):
            raise NewsmillError(
                f"Prefect's server did not start. Details are in {_log()}"
            ) from None
        finally:
            probe.close()

    def check_alive(self) -> None:
        if not self.process.is_alive():
            raise NewsmillError(f"Prefect's server has ended. Details are in {_log()}")


@contextmanager
def temporary_server() -> Iterator[OwnServer | None]:
    """Start a run's server, which takes seconds, without first importing Prefect.

    So only the environment is asked for another server. If a profile names one, ours just ends.
    """
    if os.environ.get("PREFECT_API_URL"):
        yield None
    else:
        with own_server(0, None) as server:
            yield server


@contextmanager
def own_server(port: int, ui: Path | None) -> Iterator[OwnServer]:
    """Start a server, on `port` if that is free, and do not wait for it.

    `ui` is a folder for the UI's files. Without one it only records runs, and has no scheduler.
    """
    with _listener(port) as listener, spawned(partial(_serve, listener, ui)) as process:
        port = listener.getsockname()[1]
        listener.close()
        yield OwnServer(port, process)


def _listener(port: int) -> socket.socket:
    with suppress(OSError):
        return socket.create_server((HOST, port))
    return socket.create_server((HOST, 0))


def _log() -> Path:
    from prefect.settings import get_current_settings

    return get_current_settings().home / "newsmill-server.log"


def _serve(listener: socket.socket, ui: Path | None) -> None:
    # The parent imports Prefect too, and shows what goes wrong in that.
    send_output_to(os.devnull)
    # Starting makes many objects and little garbage.
    gc.disable()
    os.environ.update(_default_settings(listener.getsockname()[1], ui) | dict(os.environ))
    os.environ["PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"] = "WARNING"
    from prefect.settings import get_current_settings

    if get_current_settings().api.url:
        os._exit(0)
    _log().parent.mkdir(parents=True, exist_ok=True)
    send_output_to(_log())
    import uvicorn
    from prefect.server import api

    if not ui:
        api.server.API_ROUTERS = tuple(getattr(api, name).router for name in _ROUTERS_OF_A_RUN)
    app = api.server.create_app(ephemeral=not ui)
    gc.freeze()
    gc.enable()
    # An open browser tab must not hold up the end.
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1))
    signal.signal(STOP, lambda *_: setattr(server, "should_exit", True))
    server.run([listener])
    # The database is closed. Tearing down the interpreter would take seconds more.
    os._exit(0)


def _default_settings(port: int, ui: Path | None) -> dict[str, str]:
    return {
        # Without a host, the UI works on any port, and through an SSH tunnel.
        "PREFECT_UI_API_URL": "/api",
        # Else Prefect copies the UI within its installation, which may be read-only.
        **({"PREFECT_UI_STATIC_DIRECTORY": str(ui)} if ui else {}),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # Else any page in the user's browser may call the API.
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": f"http://{HOST}:{port}",
        "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    }
