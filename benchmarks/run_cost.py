"""Time and peak memory of one command, over all of its processes.

python benchmarks/run_cost.py newsmill run ARTICLES --out DIR --no-prefect
"""

import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

SECONDS_BETWEEN_LOOKS = 0.1
LOOKS_BETWEEN_LISTINGS = 5


class Cost(NamedTuple):
    """`peak` adds up resident sizes, in which a shared page counts once for each process.

    `cpu_seconds` are the whole machine's, as a process that has ended cannot be asked.
    """

    seconds: float
    cpu_seconds: float
    peak: int
    stages: dict[str, float]

    def __str__(self) -> str:
        stages = ", ".join(f"{name} {seconds}" for name, seconds in self.stages.items())
        times = f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU s"
        return f"{times}, {self.peak / 1e9:.2f} GB at the peak ({stages})"


def busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.system


def resident_bytes(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_info().rss
    return 0


def cost_of(command: list, **options) -> Cost:
    with tempfile.TemporaryFile("w+") as log:
        start, busy_before = time.monotonic(), busy_seconds()
        child = subprocess.Popen(command, stdout=log, stderr=log, **options)
        root, peak = psutil.Process(child.pid), 0
        while child.poll() is None:
            # Listing processes costs enough to slow the command down.
            family = [root, *root.children(recursive=True)]
            for _ in range(LOOKS_BETWEEN_LISTINGS):
                peak = max(peak, sum(map(resident_bytes, family)))
                with suppress(subprocess.TimeoutExpired):
                    child.wait(SECONDS_BETWEEN_LOOKS)
        seconds, busy = time.monotonic() - start, busy_seconds() - busy_before
        log.seek(0)
        output = log.read()
    if child.returncode:
        sys.exit(output[-5000:])
    stages = re.findall(r"(\w+): done in ([\d.]+) s", output)
    return Cost(seconds, busy, peak, {name: float(taken) for name, taken in stages})


if __name__ == "__main__":
    print(cost_of(sys.argv[1:]))
