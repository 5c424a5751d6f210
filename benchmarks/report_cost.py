"""CPU seconds and peak memory of `newsmill report`: report_cost.py CORPUS [TIMES]

With TIMES, the corpus's shards are listed that many times, to stand for a larger corpus.
The corpus itself is not written to.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from multiplied import multiplied

from newsmill.transforms.corpus.manifest import read_manifest


def main(corpus: Path, times: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        manifest = read_manifest(str(multiplied(corpus, times, Path(folder))))
        newsmill = Path(sys.executable).with_name("newsmill")
        subprocess.run([newsmill, "report", folder], check=True, stdout=subprocess.DEVNULL)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{manifest.n_documents:,} documents, "
        f"{manifest.n_tokens:,} tokens: "
        f"{used.ru_utime + used.ru_stime:.1f} CPU seconds, {used.ru_maxrss // 1024} MB"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 1)
