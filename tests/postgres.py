"""A real PostgreSQL on loopback. `from postgres import *` gives a test module both fixtures."""

import atexit
import glob
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import count
from pathlib import Path

import pytest
from adbc_driver_postgresql import dbapi

__all__ = ["database", "postgres"]

# With signs that mean something in an address, and that people do not escape.
PASSWORD = "s3cr@t/Pa55"
_ESCAPED = "s3cr%40t%2FPa55"
_NUMBERS = count()
_MEMORY = "/dev/shm"


def programs():
    """The folder of the server's programs, which Debian keeps off the PATH."""
    found = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default="")
    return Path(found).resolve().parent if found else None


class Server:
    def __init__(self, folder):
        self.folder, self.process, self._as_user = Path(folder), None, {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            self._as_user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        (self.folder / "password").write_text(PASSWORD)
        options = "-D data -U reader --pwfile=password -A scram-sha-256 -E UTF8 --no-locale -N"
        command = [programs() / "initdb", *options.split()]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, **self._as_user)

    def start(self):
        options = f"-D data -h 127.0.0.1 -p {self.port} -F -k {self.folder}"
        with open(self.folder / "log", "ab") as log:
            command = [programs() / "postgres", *options.split()]
            self.process = subprocess.Popen(command, cwd=self.folder, stderr=log, **self._as_user)
        ready = [programs() / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        while subprocess.run(ready).returncode:
            assert self.process.poll() is None, (self.folder / "log").read_text()
            time.sleep(0.05)

    def stop(self):
        """Ends open connections too."""
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            self.process.wait()

    def new_database(self, options=""):
        name = f"news{next(_NUMBERS)}"
        Database(self, "postgres").execute(f"CREATE DATABASE {name} {options}")
        return Database(self, name)


class Database:
    """`url` has the password, and `name` is the same without it."""

    def __init__(self, server, name):
        self.server = server
        self.name = f"postgresql://reader@127.0.0.1:{server.port}/{name}"
        self.url = self.name.replace("@", f":{_ESCAPED}@")

    def execute(self, *statements):
        """The rows of the last statement, if it is a SELECT."""
        with dbapi.connect(self.url, autocommit=True) as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return cursor.fetchall() if statements[-1].startswith("SELECT") else None

    def load(self, name, table):
        """Add the rows of an Arrow table or reader."""
        with dbapi.connect(self.url, autocommit=True) as connection, connection.cursor() as cursor:
            cursor.adbc_ingest(name, table, mode="create_append")


@contextmanager
def running_server(parent=None):
    # Not under pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="newsmill-postgres-", dir=parent) as folder:
        server = Server(folder)
        server.start()
        try:
            yield server
        finally:
            server.stop()


@cache
def _shared_server():
    """pytest would start one for each module that imports the fixture."""
    stack = ExitStack()
    atexit.register(stack.close)
    # Each database is 300 files, which a slow disk takes seconds to delete.
    roomy = os.path.isdir(_MEMORY) and shutil.disk_usage(_MEMORY).free > 2 << 30
    return stack.enter_context(running_server(_MEMORY if roomy else None))


@pytest.fixture
def postgres():
    if not programs():
        pytest.skip("PostgreSQL's server is not installed")
    return _shared_server()


@pytest.fixture
def database(postgres, monkeypatch, tmp_path):
    """An empty database, out of reach of the developer's own settings for PostgreSQL."""
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))
    return postgres.new_database()
