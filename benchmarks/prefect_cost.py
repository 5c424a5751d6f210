"""What Prefect and its temporary server add to a short run: prefect_cost.py [REPEATS]

Each run adds one article to a corpus of the demo's. A first run, not counted, makes Prefect's
database in a folder of its own. The figures are medians, and CPU seconds are of all processes.
"""

import json
import os
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing, suppress
from ctypes import CDLL
from pathlib import Path
from statistics import median

_SET_CHILD_SUBREAPER = 36


def cost(folder: Path, *arguments: str) -> tuple[float, float]:
    """The wall and CPU seconds of `newsmill run`."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")}
    environment["PREFECT_HOME"] = str(folder / "prefect")
    command = [Path(sys.executable).with_name("newsmill"), "run", "--out", "corpus", *arguments]
    wall, cpu = time.monotonic(), children_cpu()
    done = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    wall = time.monotonic() - wall
    done.check_returncode()
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return wall, children_cpu() - cpu


def children_cpu() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def night(folder: Path, *options: str) -> tuple[float, float]:
    article = {"lang": "en", "content": " ".join(uuid.uuid4().hex for _ in range(20))}
    (folder / "new.jsonl").write_text(json.dumps(article))
    return cost(folder, "new.jsonl", *options)


def main(repeats: int) -> None:
    # The fork server ends after the run. As its parent then, we learn its CPU time. Linux only.
    CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cost(folder, "--demo")
        pairs = [(night(folder, "--no-prefect"), night(folder)) for _ in range(repeats)]
        with closing(sqlite3.connect(folder / "prefect/prefect.db")) as records:
            for table in ("flow_run", "task_run"):
                states = records.execute(f"SELECT state_name, count(*) FROM {table} GROUP BY 1")
                print(f"{table}: {dict(states)}")
    plain, recorded = ([*map(median, zip(*runs, strict=True))] for runs in zip(*pairs, strict=True))
    added = [more - less for less, more in zip(plain, recorded, strict=True)]
    for label, (wall, cpu) in {"--no-prefect": plain, "Prefect": recorded, "added": added}.items():
        print(f"{label}: {wall:.1f} s, {cpu:.1f} CPU seconds")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
