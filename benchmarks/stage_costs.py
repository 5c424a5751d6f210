"""CPU seconds, memory and disk of each stage of a first run: the figures of docs/sizing.md.

python benchmarks/stage_costs.py ARTICLES [FLAGS]
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import psutil

SECONDS_BETWEEN_LOOKS = 0.5
NEWSMILL = Path(sys.executable).with_name("newsmill")
PEAKS = ("all MB", "driver MB", "largest other MB", "work MB")


def cpu_seconds(driver: psutil.Process) -> Counter[str]:
    """A process that has ended counts towards its parent."""
    seconds = Counter({"driver CPU s": sum(driver.cpu_times()[:2])})
    for process in [driver, *driver.children(recursive=True)]:
        with suppress(psutil.Error):
            seconds["CPU s"] += sum(process.cpu_times()[:4])
    return seconds


def megabytes(folder: Path) -> float:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.path.getsize(f"{parent}/{name}")
    return total / 1e6


def look(driver: psutil.Process, work: Path) -> tuple[float, ...]:
    """In the sum, a page that processes share counts once."""
    memory = [each.memory_full_info() for each in [driver, *driver.children(recursive=True)]]
    resident = [each.rss / 1e6 for each in memory]
    return (
        sum(each.pss for each in memory) / 1e6,
        resident[0],
        max(resident[1:], default=0),
        megabytes(work),
    )


def measure(arguments: list[str], out: Path) -> dict[str, Counter[str]]:
    command = [NEWSMILL, "run", *arguments, "--out", out, "--no-prefect"]
    child = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    driver, costs = psutil.Process(child.pid), defaultdict(Counter)
    stage, before = "start", Counter()

    def watch() -> None:
        while child.returncode is None:
            with suppress(psutil.Error):
                costs[stage] |= dict(zip(PEAKS, look(driver, out / "newsmill-work"), strict=True))
            time.sleep(SECONDS_BETWEEN_LOOKS)

    threading.Thread(target=watch, daemon=True).start()
    for line in child.stderr:
        print(line, end="", file=sys.stderr)
        name, _, event = line.partition(": ")
        if event.startswith(("started", "done")):
            now = cpu_seconds(driver)
            costs[stage].update(now - before)
            stage, before = name, now
    if child.wait():
        sys.exit(child.returncode)
    return costs


def main(arguments: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "corpus"
        costs = measure(arguments, out)
        columns = ("CPU s", "driver CPU s", *PEAKS)
        print("\nstage", *columns, sep=" | ")
        for stage, cost in costs.items():
            print(stage, *(f"{cost[column]:.1f}" for column in columns), sep=" | ")
        for each in sorted(filter(Path.is_dir, out.iterdir())):
            print(f"{each.name}: {megabytes(each):.1f} MB")


if __name__ == "__main__":
    main(sys.argv[1:])
