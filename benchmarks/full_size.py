"""A first run on a stand-in, and the nights after it: the figures of docs/speed.md and sizing.md.

python benchmarks/full_size.py STAND_IN MODEL CORPUS [--files N] [--workers 4]

STAND_IN is the folder that stand_in.py has made. Nothing else should use the cores or the disk.
"""

import argparse
import os
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import psutil
from run_cost import busy_seconds, cost_of
from speed import NEWSMILL, bare_seconds, text_bytes
from stand_in import articles

from newsmill.transforms.corpus.manifest import read_manifest

SECONDS_BETWEEN_LOOKS = 1
PEAKS = ("memory MB", "driver MB", "disk MB")
SAMPLED_SHARE_OF_B = 0.03


def look(driver: psutil.Process, disk: Path, used_before: int) -> list[float]:
    """Memory is the proportional set size, in which a page that processes share counts once."""
    memory = [each.memory_full_info().pss for each in [driver, *driver.children(recursive=True)]]
    used = psutil.disk_usage(str(disk)).used - used_before
    return [each / 1e6 for each in (sum(memory), memory[0], used)]


def by_stage(command: list, disk: Path) -> dict[str, Counter[str]]:
    """Each stage's times and peaks. CPU seconds are the whole machine's."""
    used, costs, stage = psutil.disk_usage(str(disk)).used, defaultdict(Counter), "start"
    before = Counter({"seconds": time.monotonic(), "CPU s": busy_seconds()})
    child = subprocess.Popen(command, stdout=sys.stderr, stderr=subprocess.PIPE, text=True)
    driver = psutil.Process(child.pid)

    def watch() -> None:
        while child.returncode is None:
            with suppress(psutil.Error):
                costs[stage] |= dict(zip(PEAKS, look(driver, disk, used), strict=True))
            time.sleep(SECONDS_BETWEEN_LOOKS)

    def end_stage() -> Counter[str]:
        now = Counter({"seconds": time.monotonic(), "CPU s": busy_seconds()})
        now["driver CPU s"] = sum(driver.cpu_times()[:2])
        costs[stage].update(now - before)
        return now

    threading.Thread(target=watch, daemon=True).start()
    for line in child.stderr:
        print(line, end="", file=sys.stderr)
        name, _, event = line.partition(": ")
        if event.startswith("started"):
            before, stage = end_stage(), name
    end_stage()
    if child.wait():
        sys.exit(child.returncode)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("stand_in", "model", "corpus"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--files", type=int, help="only so many, of 20,000 rows each")
    parser.add_argument("--workers", default="4")
    given = parser.parse_args()
    files = sorted((given.stand_in / "articles").iterdir())[: given.files]
    sampled = files[:: 1 + len(files) // 4]
    text = sum(text_bytes(row) for file in sampled for row in articles(file))
    text *= len(files) / len(sampled)
    run = [NEWSMILL, "run", *files, "--out", given.corpus, "--tokenizer", given.model]
    run += ["--no-prefect", "--workers", given.workers]

    os.sync()
    costs = by_stage(run, given.corpus.parent)
    columns = ("seconds", "CPU s", "driver CPU s", *PEAKS)
    whole = {c: (max if c in PEAKS else sum)(each[c] for each in costs.values()) for c in columns}
    print("stage", *columns, sep=" | ")
    for stage, cost in (costs | {"all": whole}).items():
        print(stage, *(f"{cost[column]:,.0f}" for column in columns), sep=" | ")
    manifest, first = read_manifest(str(given.corpus)), whole["seconds"]
    stored = sum(file.bytes for file in manifest.files())
    print(f"{manifest.runs[0].rows_in:,} rows, {text / 1e9:.2f} GB of text")
    print(f"{manifest.n_documents:,} documents, {manifest.n_tokens:,} tokens")
    print(f"over the text: disk {whole['disk MB'] * 1e6 / text:.2f}, corpus {stored / text:.2f}")
    bare = bare_seconds(given.corpus, given.model, SAMPLED_SHARE_OF_B)
    print(f"B: {bare}. A over B: {first / bare.arrays:.2f}; {first / bare.lists:.2f}", flush=True)
    for name, more in (("nothing new", []), ("10,000 new rows", [given.stand_in / "night"])):
        cost = cost_of([*run, *more])
        print(f"{name}: {cost}, {cost.seconds / first:.1%} of the first run", flush=True)


if __name__ == "__main__":
    main()
