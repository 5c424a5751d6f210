"""A real S3 server on loopback. `new_bucket()` starts it.

Workers fork from a server that keeps the environment of its first start. So the environment is set
as this module is imported, with a port that is held for the server until a test needs it.
"""

import os
import socket
import subprocess
import sys
import uuid
from functools import cache
from pathlib import Path

from newsmill.transforms.base import storage

KEY, SECRET = "dummy-access-key", "dummy-secret-key"

_PORT = socket.socket()
_PORT.bind(("127.0.0.1", 0))

ENDPOINT = f"http://127.0.0.1:{_PORT.getsockname()[1]}"
ENVIRONMENT = {
    "AWS_ENDPOINT_URL": ENDPOINT,
    "AWS_ACCESS_KEY_ID": KEY,
    "AWS_SECRET_ACCESS_KEY": SECRET,
    "AWS_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "NO_PROXY": "127.0.0.1",
    "no_proxy": "127.0.0.1",
}
for _name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[_name]
os.environ.update(ENVIRONMENT)


@cache
def server():
    """A boto3 client for the server, which starts at the first call and ends with this process."""
    import boto3

    _PORT.listen(128)
    client = boto3.Session().client("s3", endpoint_url=ENDPOINT)
    client.process = subprocess.Popen(
        [sys.executable, Path(__file__).with_name("s3_server.py"), str(_PORT.fileno())],
        stdin=subprocess.PIPE,
        pass_fds=[_PORT.fileno()],
        env=os.environ | ENVIRONMENT,
    )
    return client


def new_bucket(prefix="test"):
    """The address of a new, empty bucket."""
    server().create_bucket(Bucket=(name := f"{prefix}-{uuid.uuid4().hex[:12]}"))
    return f"s3://{name}"


def upload(folder, address):
    for path in Path(folder).rglob("*"):
        if path.is_file():
            storage.write_bytes(f"{address}/{path.relative_to(folder)}", path.read_bytes())
    return address
