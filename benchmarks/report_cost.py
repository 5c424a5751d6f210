"""What a run's views, card, report and summary cost: report_cost.py CORPUS [TIMES]

First for all files but the last run's, if there are several runs, and then for that run as a night.
With TIMES, the first run's files are listed that many times, to stand for a larger corpus.
The corpus itself is not written to.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

from multiplied import multiplied

from newsmill.flows.derived_files import write_derived_files
from newsmill.flows.progress import Progress
from newsmill.flows.summary import summary
from newsmill.sql.tallies.cache import TALLIES
from newsmill.transforms.corpus.manifest import Manifest, read_manifest
from newsmill.transforms.work.staging import CorpusFolder


def before_last_run(manifest: Manifest) -> Manifest:
    if len(manifest.runs_since_built()) == 1:
        return manifest
    tables = {
        name: [file for file in files if f"/{manifest.version:05}" not in file.path]
        for name, files in manifest.tables.items()
    }
    shards = [shard for shard in manifest.shards if shard.run < manifest.version]
    update = {"shards": shards, "tables": tables, "runs": manifest.runs[:-1]}
    return manifest.model_copy(update=update)


def measure(label: str, root: str, manifest: Manifest) -> None:
    folder, wall, cpu = CorpusFolder(root), time.monotonic(), time.process_time()
    write_derived_files(folder, Progress(), manifest)
    summary(folder, manifest)
    print(
        f"{label}: {manifest.n_documents:,} documents, {manifest.n_tokens:,} tokens, "
        f"{len(manifest.shards):,} shards: {time.monotonic() - wall:.1f} s, "
        f"{time.process_time() - cpu:.1f} CPU seconds, "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB at the peak, "
        f"{Path(root, TALLIES).stat().st_size / 1e6:.1f} MB of tallies",
        flush=True,
    )


def main(corpus: Path, times: int) -> None:
    with tempfile.TemporaryDirectory() as root:
        manifest = read_manifest(str(multiplied(corpus, times, Path(root))))
        for label, version in (("first", before_last_run(manifest)), ("night", manifest)):
            # A process for each, which has its own peak.
            process = multiprocessing.Process(target=measure, args=(label, root, version))
            process.start()
            process.join()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 1)
