"""Time and peak memory of one command, over all of its processes.

python benchmarks/run_cost.py newsmill run ARTICLES --out DIR --no-prefect
"""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

SECONDS_BETWEEN_LOOKS = 0.1


def resident_bytes(root: psutil.Process) -> int:
    """Pages that processes share count once for each, so this errs on the high side."""
    total = 0
    with suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total


def main(command: list[str]) -> int:
    start = time.monotonic()
    child = subprocess.Popen(command)
    root, peak = psutil.Process(child.pid), 0
    while child.poll() is None:
        peak = max(peak, resident_bytes(root))
        time.sleep(SECONDS_BETWEEN_LOOKS)
    print(f"{time.monotonic() - start:.1f} s, {peak / 1e9:.2f} GB at the peak", file=sys.stderr)
    return child.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
