"""Kill runs, flip bits and cut files, and see that nothing is lost or wrong.

    python benchmarks/kills.py WORK_FOLDER FIRST SECOND THIRD [--kills N] [--harms N] [--set K=V]

The three are sources. For the kills, two runs are made, the first with training, over and over.
Each attempt is disturbed in a stage that is drawn at random, until one gets through. `harms.py`
has the flips and cuts. The first wrong result ends the benchmark with an error.
"""

import argparse
import hashlib
import os
import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil
from harms import harm_files, viewed

HOW = ("SIGKILL of the run", "SIGKILL of a worker or driver", "SIGKILL of all", "Ctrl-C")
PATIENCE_SECONDS = 600
# The share of kills after which the work folder is deleted.
WORK_DELETED = 0.25


def digest(corpus: Path) -> str | None:
    if not (corpus / "manifest.json").exists():
        return None
    return hashlib.sha256(repr(viewed(corpus)).encode()).hexdigest()


def session(leader: int) -> list[psutil.Process]:
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if os.getsid(process.pid) == leader and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def start(command: list[str]) -> subprocess.Popen[str]:
    return subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def stage_seconds(command: list[str]) -> dict[str, float]:
    began, seconds = {}, {}
    with start(command) as run:
        for line in run.stderr:
            stage, _, news = line.partition(": ")
            if news.startswith("started"):
                began[stage] = time.monotonic()
            elif news.startswith("done in"):
                seconds[stage] = time.monotonic() - began[stage]
    assert run.returncode == 0
    return seconds


def disturbed(
    command: list[str], stage: str, delay: float, how: str, chance: random.Random
) -> str | None:
    """How the run was ended, or none if it got through."""
    with start(command) as run:
        lines = iter(run.stderr)
        any(line.startswith(f"{stage}: started") for line in lines)
        with suppress(subprocess.TimeoutExpired):
            run.wait(delay)
        with suppress(psutil.Error, OSError):
            forked = [each for each in session(run.pid) if run.pid not in (each.pid, each.ppid())]
            if how == HOW[1] and forked:
                chance.choice(forked).kill()
            elif how in HOW[2:]:
                os.killpg(run.pid, signal.SIGKILL if how == HOW[2] else signal.SIGINT)
            else:
                how = HOW[0]
                run.kill()
        run.wait(PATIENCE_SECONDS)
        deadline = time.monotonic() + 10
        while left := session(run.pid):
            assert time.monotonic() < deadline, f"After {how} in {stage}, {left} are left."
            time.sleep(0.05)
        errors = "".join(lines)
    assert "Traceback" not in errors, errors
    # Python ends by the signal itself if that comes while it exits.
    expected = run.returncode in (0, 130, -signal.SIGINT, -signal.SIGKILL) or "was killed" in errors
    assert expected, f"Status {run.returncode} after {how} in {stage}: {errors}"
    return how if run.returncode else None


def kill_runs(
    out: Path, commands: list[list[str]], count: int, ways: Sequence[str], chance: random.Random
) -> None:
    seconds, digests = [], [None]
    for command in commands:
        seconds.append(stage_seconds(command))
        digests.append(digest(out))

    kills: Counter[tuple[str, str]] = Counter()
    finished = deleted = 0
    while kills.total() < count:
        shutil.rmtree(out)
        for number, command in enumerate(commands):
            stages = chance.choices(list(seconds[number]), k=min(6, count - kills.total()))
            # In order, so that an early stage is not only hit when its work is already done.
            for stage in sorted(stages, key=[*seconds[number]].index):
                delay = chance.uniform(0, seconds[number][stage])
                how = disturbed(command, stage, delay, chance.choice(ways), chance)
                assert digest(out) in digests[number : number + 2], f"Torn by {how} in {stage}."
                if not how:
                    break
                kills[stage, how] += 1
                if (out / "newsmill-work").exists() and chance.random() < WORK_DELETED:
                    shutil.rmtree(out / "newsmill-work")
                    deleted += 1
            subprocess.run(command, check=True, capture_output=True)
            subprocess.run(["newsmill", "verify", out], check=True, capture_output=True)
            assert digest(out) == digests[number + 1], (
                "The corpus differs from the undisturbed one."
            )
            assert (out / "report.html").exists() and not (out / "newsmill-work").exists()
            finished += 1
        print(f"{kills.total()} kills", flush=True)
    for side in (0, 1):
        print(dict(Counter(key[side] for key in kills.elements())))
    print(f"After {deleted} kills the work folder was deleted.")
    print(f"{finished} runs were finished, and each gave the undisturbed corpus.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("sources", nargs=3)
    parser.add_argument("--kills", type=int, default=32)
    parser.add_argument("--harms", type=int, default=168)
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--how", action="append", choices=HOW)
    given = parser.parse_args()
    # A job in the background ignores Ctrl-C, and the runs would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    given.work.mkdir(parents=True)
    options = ["--no-prefect", *(f"--set={each}" for each in given.set)]
    if given.harms:
        harm_files(given.work.resolve(), given.sources, options, given.harms, random.Random(0))
    if given.kills:
        run = ["newsmill", "run", "--out", str(out := given.work / "corpus"), *options]
        commands = [[*run, given.sources[0]], [*run, *given.sources[:2]]]
        kill_runs(out, commands, given.kills, given.how or HOW, random.Random(0))


if __name__ == "__main__":
    main()
