"""Which runner was asked for, and whether it answers. Nothing here imports Beam."""

import re
import socket
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from newsmill.flows.engine.fork_server import preload
from newsmill.transforms.base.extras import require
from newsmill.transforms.base.functions import OwnFunction
from newsmill.transforms.errors import InputError, NewsmillError

NAMES = ("direct", "dask", "portable", "flink", "spark", "dataflow")

_BEAM_OPTION = re.compile(r"(?:--)?(\w+)(=.*)?", re.S)
# For a server that was started a moment ago.
_PATIENCE_SECONDS = 3


@dataclass(frozen=True)
class Cluster:
    """A runner whose workers we do not start. `flags` are Beam's options, as --NAME=VALUE."""

    runner: str
    scheduler: str = ""
    flags: tuple[str, ...] = field(default=(), repr=False)

    @property
    def module(self) -> str:
        """The name of the module with this runner's functions `check` and `drive`."""
        return f"newsmill.flows.engine.{'on_dask' if self.runner == 'dask' else 'on_job_service'}"


@dataclass(frozen=True)
class Needs:
    """What each worker must have for a run: the source files, and the user's own functions."""

    files: list[str]
    functions: tuple[OwnFunction, ...] = ()


def checked_cluster(runner: str, scheduler: str | None, options: Sequence[str]) -> Cluster | None:
    """The cluster that the flags name, once it has answered, or None for the direct runner."""
    name = runner.lower().removesuffix("runner")
    if name not in NAMES:
        raise InputError(f"--runner {runner} is unknown. Choose from {', '.join(NAMES)}.")
    if scheduler is not None and name != "dask":
        raise InputError("--scheduler goes with --runner dask.")
    if name == "direct":
        if options:
            raise InputError("--beam goes with a --runner other than direct.")
        return None
    cluster = Cluster(name, scheduler or "", tuple(map(_flag, options)))
    given = dict(flag.partition("=")[::2] for flag in cluster.flags)
    if "--runner" in given:
        raise InputError("Name the runner with --runner, not with --beam.")
    if name == "dask":
        if not scheduler:
            raise InputError("--runner dask needs --scheduler ADDRESS.")
        require("dask", "--runner dask", "dask", "distributed")
        _check_reachable("Dask scheduler", scheduler)
    elif name == "portable":
        if not (endpoint := given.get("--job_endpoint")):
            raise InputError("--runner portable needs --beam job_endpoint=HOST:PORT.")
        _check_reachable("job service", endpoint)
    preload(cluster.module)
    return cluster


def _flag(option: str) -> str:
    if not (found := _BEAM_OPTION.fullmatch(option)):
        raise InputError("--beam takes NAME=VALUE or NAME, such as job_endpoint=127.0.0.1:8099.")
    return f"--{found[1]}{found[2] or ''}"


def _check_reachable(server: str, address: str) -> None:
    """Raise unless a server listens at the address.

    The runners' own clients would wait for a minute, and only after our slow imports.
    """
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise InputError(f"The {server}'s address must have the form HOST:PORT, not {address}.")
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            socket.create_connection((host, port), _PATIENCE_SECONDS).close()
            return
        except (OSError, UnicodeError) as error:
            if time.monotonic() > deadline:
                raise NewsmillError(
                    f"No {server} answers at {address}: {error}\nStart it, or correct the address."
                ) from None
            time.sleep(0.25)
