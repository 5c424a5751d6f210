"""Several hosts on one machine, for separate_hosts.py. Needs root, iproute2 and bubblewrap.

A host has its own network namespace, process ids and root folder. It sees the system's programs
and Python read-only, and can write only to its own disk, which it knows as /tmp.
"""

import ctypes
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

_SUBNET = "10.77.0"
_CLONE_NEWNET = 0x40000000
_READ_ONLY = ("/usr", "/bin", "/lib", "/lib64", "/etc", "/sys", sys.base_prefix, sys.prefix)


@dataclass(frozen=True)
class Host:
    name: str
    address: str
    namespace: str
    disk: Path
    environment: dict[str, str]

    @property
    def log(self) -> Path:
        return self.disk / "log.txt"

    def command(self, *program: object) -> list[str]:
        """The command line that runs a program on this host, and ends it with this process."""
        mounts = ["--dev", "/dev", "--proc", "/proc", "--bind", self.disk, "/tmp"]
        for path in (*_READ_ONLY, program[0]):
            mounts += ["--ro-bind-try", path, path]
        alone = ["--unshare-pid", "--unshare-ipc", "--unshare-uts", "--hostname", self.name]
        # Without capabilities, root cannot undo the mounts.
        alone += ["--cap-drop", "ALL", "--die-with-parent", "--chdir", "/tmp", "--clearenv"]
        for variable in ({"HOME": "/tmp", "PATH": "/usr/bin:/bin"} | self.environment).items():
            alone += ["--setenv", *variable]
        entry = ["ip", "netns", "exec", self.namespace, "bwrap", *mounts, *alone]
        return list(map(str, [*entry, *program]))

    def output_of(self, *program: object) -> str:
        return subprocess.run(
            self.command(*program), check=True, stdout=subprocess.PIPE, text=True
        ).stdout


class Network:
    """Hosts on a bridge that leads nowhere else. `cleanup` removes all that is made."""

    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        self.hosts: list[Host] = []
        self._folder, self._cleanup = folder, cleanup
        self.switch = self._new_namespace("switch")
        _ip(self.switch, "link add name bridge type bridge")
        _bring_up(self.switch, "bridge", f"{_SUBNET}.1")

    def add_host(self, name: str, environment: dict[str, str]) -> Host:
        namespace, address = self._new_namespace(name), f"{_SUBNET}.{len(self.hosts) + 2}"
        _ip(self.switch, f"link add name {name} type veth peer name eth0 netns {namespace}")
        _ip(self.switch, f"link set dev {name} master bridge up")
        _bring_up(namespace, "eth0", address)
        (disk := self._folder / name).mkdir()
        self.hosts.append(Host(name, address, namespace, disk, environment))
        return self.hosts[-1]

    def start(self, host: Host, *program: object) -> subprocess.Popen:
        with open(host.log, "ab") as log:
            process = subprocess.Popen(host.command(*program), stdout=log, stderr=log)
        self._cleanup.callback(_end, process)
        return process

    def _new_namespace(self, name: str) -> str:
        namespace = f"newsmill-{os.getpid()}-{name}"
        subprocess.run(["ip", "netns", "add", namespace], check=True)
        self._cleanup.callback(subprocess.run, ["ip", "netns", "delete", namespace])
        return namespace


@contextmanager
def private_network(folder: Path) -> Iterator[Network]:
    """A network with its hosts' disks in `folder`. The calling thread joins it, for good."""
    if os.geteuid() or not (shutil.which("ip") and shutil.which("bwrap")):
        sys.exit("Run this as root, with Debian's iproute2 and bubblewrap installed.")
    with ExitStack() as cleanup:
        network = Network(folder, cleanup)
        with open(f"/run/netns/{network.switch}") as switch:
            if ctypes.CDLL(None, use_errno=True).setns(switch.fileno(), _CLONE_NEWNET):
                raise OSError(ctypes.get_errno(), "cannot join the network")
        yield network


def _ip(namespace: str, command: str) -> None:
    subprocess.run(["ip", "-netns", namespace, *command.split()], check=True)


def _bring_up(namespace: str, device: str, address: str) -> None:
    _ip(namespace, f"address add {address}/24 dev {device}")
    _ip(namespace, f"link set dev {device} up")
    _ip(namespace, "link set dev lo up")


def _end(process: subprocess.Popen) -> None:
    """Kill a program, and wait until nothing of it can write to its disk any more."""
    if process.poll() is None:
        family = psutil.Process(process.pid).children()
        process.kill()
        process.wait()
        psutil.wait_procs(family, timeout=10)
