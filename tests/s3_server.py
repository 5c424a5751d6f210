"""moto's S3 on the socket whose descriptor is given. It ends when its standard input does.

As S3 does, it refuses an unknown key and quotes it. In a bucket whose name opens with
"ignores-if-match" or "ignores-if-none-match", that condition has no effect.
"""

import logging
import os
import re
import sys
from threading import Lock, Thread

from moto.moto_server.werkzeug_app import create_backend_app
from werkzeug.serving import make_server

_MOTO, _ONE_AT_A_TIME = create_backend_app("s3"), Lock()
_KEY = os.environ["AWS_ACCESS_KEY_ID"]


def application(request, respond):
    if f"={_KEY}/" not in (signed := request.get("HTTP_AUTHORIZATION", "")):
        respond("403 Forbidden", [])
        return [f"<Error><Code>InvalidAccessKeyId</Code><Sent>{signed}</Sent></Error>".encode()]
    if ignored := re.match("/ignores-(if-(none-)?match)", request["PATH_INFO"]):
        request.pop("HTTP_" + ignored[1].upper().replace("-", "_"), None)
    # moto checks a condition and then writes, which S3 does in one step.
    with _ONE_AT_A_TIME:
        return _MOTO(request, respond)


if __name__ == "__main__":
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, application, threaded=True, fd=int(sys.argv[1]))
    Thread(target=server.serve_forever, daemon=True).start()
    sys.stdin.read()
