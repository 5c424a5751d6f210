"""The time to add 1% to a corpus, beside the time of its first run.

    python benchmarks/increment.py ARTICLES WORK_FOLDER

ARTICLES is a folder of zstd JSON Lines. Every hundredth row is left out of the first run.
"""

import argparse
import shutil
import subprocess
import time
from pathlib import Path

import pyarrow as pa


def timed(source: Path, out: Path) -> float:
    start = time.monotonic()
    command = ["newsmill", "run", source, "--out", out, "--no-prefect"]
    subprocess.run(command, check=True, capture_output=True)
    return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("work", type=Path)
    given = parser.parse_args()
    old, new = given.work / "old", given.work / "new"
    for folder in (old, new):
        folder.mkdir(parents=True)
    for path in given.articles.glob("*.zst"):
        lines = pa.input_stream(path).read().splitlines(keepends=True)
        for folder, is_new in ((old, False), (new, True)):
            chosen = b"".join(line for at, line in enumerate(lines) if (at % 100 == 0) == is_new)
            (folder / path.name).write_bytes(pa.compress(chosen, "zstd", asbytes=True))
    corpus = given.work / "corpus"
    first = timed(old, corpus)
    print(f"first run, with training: {first:.1f} s")
    copy = Path(shutil.copytree(corpus, given.work / "copy"))
    for name, source, out in [
        ("1% more, in files of their own", new, copy),
        ("1% more, in a full snapshot", given.articles, corpus),
        ("nothing new, in a full snapshot", given.articles, corpus),
    ]:
        seconds = timed(source, out)
        print(f"{name}: {seconds:.1f} s, {seconds / first:.1%}")


if __name__ == "__main__":
    main()
