"""Dask on hosts that share only an S3 server, with a worker killed, against the direct runner.

python benchmarks/separate_hosts.py ARTICLES WORK MODEL

ARTICLES is a folder of JSON Lines files. A first run takes nine rows in ten and loses a worker in
the middle of a unit; a nightly run adds the rest on a new worker. After each, the corpus must be
the direct runner's. Needs what hosts.py does, and SeaweedFS's `weed` on PATH. It cleans up.
"""

import argparse
import ctypes
import io
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import botocore.session
import distributed
import pyarrow as pa
from hosts import Host, Network, private_network
from same_corpus import differences

from newsmill import flows, sql, transforms
from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import read_manifest

NEWSMILL, DASK = (Path(sys.executable).with_name(name) for name in ("newsmill", "dask"))
BUCKET = "news"
SOURCES, CORPUS = f"s3://{BUCKET}/articles", f"s3://{BUCKET}/corpus"
NIGHT_EVERY = 10
LAST_WORDS = "Killed in "
# Prints the paths that exist, the folders on a disk that can be written, and the default route.
LOOK_AROUND = """
for path; do test -e "$path" && echo "$path"; done
findmnt --list --noheadings --output TARGET --options rw --types notmpfs,devtmpfs,devpts,proc
ip route show default
"""


def require(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {complaint}")


def wait_for(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 180
    while not condition():
        require(time.monotonic() < deadline, f"waited in vain for {what}.")
        time.sleep(0.1)


def listens(host: Host, port: int) -> bool:
    with socket.socket() as probe:
        return not probe.connect_ex((host.address, port))


def start_s3(network: Network, weed: str) -> dict[str, str]:
    """Start SeaweedFS with an empty bucket. Returns the environment that its clients need."""
    host, key, secret = network.add_host("s3", {}), secrets.token_hex(8), secrets.token_hex(16)
    keys = [{"accessKey": key, "secretKey": secret}]
    identity = {"name": "newsmill", "credentials": keys, "actions": ["Admin"]}
    (host.disk / "s3.json").write_text(json.dumps({"identities": [identity]}))
    flags = ["-dir=/tmp", f"-ip={host.address}", "-master.telemetry=false", "-volume.max=0"]
    flags += ["-master.volumeSizeLimitMB=1024", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"]
    network.start(host, weed, "server", *flags)
    environment = {
        "AWS_ENDPOINT_URL": f"http://{host.address}:8333",
        "AWS_ACCESS_KEY_ID": key,
        "AWS_SECRET_ACCESS_KEY": secret,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
    }
    for name in [*os.environ]:
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            del os.environ[name]
    os.environ.update(environment)
    wait_for(partial(listens, host, 8333), "SeaweedFS")
    botocore.session.Session().create_client("s3", "us-east-1").create_bucket(Bucket=BUCKET)
    return environment


def upload(articles: Path, *, night: bool) -> None:
    """Put the first run's rows into the bucket, or the night's."""
    for path in sorted(articles.iterdir()):
        name = f"{path.name.partition('.')[0]}{'-night' * night}.jsonl.zst"
        packed = pa.BufferOutputStream()
        with pa.input_stream(path) as source, pa.CompressedOutputStream(packed, "zstd") as target:
            for number, line in enumerate(io.BufferedReader(source), 1):
                if night == (number % NIGHT_EVERY == 0):
                    target.write(line)
        storage.write_bytes(f"{SOURCES}/{name}", packed.getvalue())


def install(host: Host, folders: Iterable[Path]) -> None:
    """Give a host its own copy of newsmill's packages, with what Numba has compiled so far."""
    for folder in folders:
        shutil.copytree(folder, host.disk / "site/newsmill" / folder.name)


def check_apart(hosts: list[Host], articles: Path) -> None:
    """Each host must find its own file and nobody else's, and have no way out."""
    for host in hosts:
        (host.disk / f"of-{host.name}").touch()
    paths = [articles, *(host.disk for host in hosts), *(f"/tmp/of-{host.name}" for host in hosts)]
    for host in hosts:
        seen = host.output_of("/bin/sh", "-c", LOOK_AROUND, "sh", *paths).split()
        require(seen == [f"/tmp/of-{host.name}", "/tmp"], f"{host.name} is not alone: {seen}")
    print(f"{len(hosts)} hosts, with no shared folder and no route out.", flush=True)


def die_amid_a_unit(stage: str, dask_worker: distributed.Worker) -> None:
    """On a worker: SIGKILL it once it runs code of that stage while it holds others' input."""
    # These calls keep the GIL, so the unit cannot end between the look at it and the kill.
    libc = ctypes.PyDLL(None)

    def watch() -> None:
        while True:
            time.sleep(0.002)
            for thread in list(dask_worker.active_threads) if len(dask_worker.data) else []:
                top = sys._current_frames().get(thread)
                for frame, _ in traceback.walk_stack(top) if top else []:
                    if f"/stages/{stage}/" in frame.f_code.co_filename:
                        place = f"{frame.f_globals['__name__']}.{frame.f_code.co_name}"
                        words = f"\n{LAST_WORDS}{place}\n".encode()
                        libc.write(2, words, len(words))
                        libc.kill(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


class Trial:
    def __init__(self, network: Network, weed: str, model: Path) -> None:
        self.network = network
        self.environment = start_s3(network, weed) | {"PYTHONPATH": "/tmp/site"}
        self.driver = network.add_host("driver", self.environment)
        install(self.driver, [Path(each.__path__[0]) for each in (flows, sql, transforms)])
        shutil.copy(model, self.driver.disk / "given.model")

    def start_dask(self, name: str, *arguments: str) -> tuple[Host, subprocess.Popen]:
        host = self.network.add_host(name, self.environment)
        install(host, (self.driver.disk / "site/newsmill").iterdir())
        place = ["--host", host.address, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return host, self.network.start(host, DASK, *arguments, *place)

    def start_worker(self, name: str, scheduler: str) -> tuple[Host, subprocess.Popen]:
        flags = ["--nthreads=1", "--no-nanny", "--memory-limit=0"]
        return self.start_dask(name, "worker", scheduler, *flags)

    def run(self, label: str, out: str, *flags: str) -> None:
        start = time.monotonic()
        given = ["--out", out, "--tokenizer=given.model", "--no-prefect", "--workers=2", *flags]
        status = self.network.start(self.driver, NEWSMILL, "run", SOURCES, *given).wait()
        require(not status, f"{label} ended with status {status}.")
        print(f"{label}: {time.monotonic() - start:.1f} s", flush=True)

    def compare(self, version: int) -> None:
        manifest, unlike = read_manifest(CORPUS), differences(CORPUS, f"{self.driver.disk}/corpus")
        require(not unlike, f"these files differ from the direct runner's: {', '.join(unlike)}")
        require(manifest.version == version and manifest.runs[-1].kept, "the run added nothing.")
        print(
            f"The same {len(manifest.files())} files: {manifest.n_documents:,} documents, "
            f"{manifest.n_tokens:,} tokens.",
            flush=True,
        )

    def carry_out(self, articles: Path, kill_in: str) -> None:
        upload(articles, night=False)
        self.run("First run, direct", "/tmp/corpus")
        scheduler, _ = self.start_dask("scheduler", "scheduler", "--port=8786")
        address = f"tcp://{scheduler.address}:8786"
        on_dask = "--runner=dask", f"--scheduler={address}"
        victim, victims_process = self.start_worker("worker-1", address)
        self.start_worker("worker-2", address)
        check_apart(self.network.hosts, articles)
        wait_for(partial(listens, scheduler, 8786), "the scheduler")
        with distributed.Client(address) as client:
            wait_for(lambda: len(client.nthreads()) == 2, "two workers")
            [at] = [each for each in client.nthreads() if f"//{victim.address}:" in each]
            client.run(die_amid_a_unit, kill_in, workers=[at])
            self.run("First run, Dask, losing a worker", CORPUS, *on_dask)
            _, died, place = victim.log.read_text().partition(LAST_WORDS)
            is_killed = victims_process.poll() == 128 + signal.SIGKILL
            require(died and is_killed, f"no worker was killed in a unit of {kill_in}.")
            print(f"{victim.name} got SIGKILL in {place.split()[0]}.")
            self.compare(version=1)

            self.start_worker("worker-3", address)
            upload(articles, night=True)
            self.run("Nightly run, direct", "/tmp/corpus")
            wait_for(lambda: len(client.nthreads()) == 2, "the new worker")
            self.run("Nightly run, Dask", CORPUS, *on_dask)
            self.compare(version=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("articles", "work", "model"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("--kill-in", default="duplicates", help="a folder of transforms/stages")
    given = parser.parse_args()
    require(weed := shutil.which("weed"), "SeaweedFS's weed is not on PATH.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    given.work.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=given.work) as folder,
        private_network(Path(folder)) as network,
    ):
        try:
            Trial(network, os.path.abspath(weed), given.model).carry_out(
                given.articles, given.kill_in
            )
        except (Exception, SystemExit):
            for host in network.hosts:
                with suppress(FileNotFoundError):
                    print(f"== {host.name}\n{host.log.read_text()[-2000:]}", file=sys.stderr)
            raise
    print("PASSED")


if __name__ == "__main__":
    main()
