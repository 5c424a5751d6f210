"""moto's S3 on the socket whose descriptor is given. It ends when its standard input does."""

import logging
import sys
from threading import Lock, Thread

from moto.moto_server.werkzeug_app import create_backend_app
from werkzeug.serving import make_server

_MOTO, _ONE_AT_A_TIME = create_backend_app("s3"), Lock()


def application(environment, respond):
    # moto checks a condition and then writes, which S3 does in one step.
    with _ONE_AT_A_TIME:
        return _MOTO(environment, respond)


if __name__ == "__main__":
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, application, threaded=True, fd=int(sys.argv[1]))
    Thread(target=server.serve_forever, daemon=True).start()
    sys.stdin.read()
