"""Time and peak memory of `newsmill stats` for each statistic, start-up included.

python benchmarks/stats_cost.py CORPUS
"""

import os
import subprocess
import sys
import time

from newsmill.sql.statistics import statistics


def main(corpus: str) -> None:
    for name in statistics():
        start = time.monotonic()
        child = subprocess.Popen(["newsmill", "stats", corpus, name], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{name} failed")
        print(
            f"{name}: {time.monotonic() - start:.2f} s, "
            f"{usage.ru_utime + usage.ru_stime:.2f} CPU s, {usage.ru_maxrss / 1024:.0f} MB"
        )


if __name__ == "__main__":
    main(sys.argv[1])
