"""Keeping Beam's ports off the network."""

from typing import Any

import grpc

LOOPBACK = "127.0.0.1"


def listen_on_loopback_only() -> None:
    """Bind this process's gRPC servers to loopback. Beam's have no login, on every interface."""
    make_server = grpc.server

    def loopback_server(*args: Any, **kwargs: Any) -> Any:
        server = make_server(*args, **kwargs)
        listen = server.add_insecure_port
        server.add_insecure_port = lambda address: listen(address.replace("[::]", LOOPBACK))
        return server

    grpc.server = loopback_server
