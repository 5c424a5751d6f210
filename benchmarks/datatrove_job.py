"""datatrove's MinHash deduplication and tokenizing, for speed.py. It needs a Python of its own.

python benchmarks/datatrove_job.py TEXTS TOKENIZER_JSON WORK WORKERS

TEXTS has a folder for each language. MinHash has its defaults, and nothing is shuffled.
"""

import os
import sys

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.dedup import minhash
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.tokens import DocumentTokenizer


def process(lang: str, texts: str, tokenizer: str, work: str, workers: int) -> None:
    signatures, pairs, removed = (f"{work}/{name}" for name in ("signatures", "pairs", "removed"))
    tokenize = DocumentTokenizer(f"{work}/tokens", tokenizer, shuffle_documents=False)
    steps = [
        (workers, [JsonlReader(texts), minhash.MinhashDedupSignature(signatures, language=lang)]),
        (minhash.MinhashConfig().num_buckets, [minhash.MinhashDedupBuckets(signatures, pairs)]),
        (1, [minhash.MinhashDedupCluster(pairs, removed)]),
        (workers, [JsonlReader(texts), minhash.MinhashDedupFilter(removed), tokenize]),
    ]
    for number, (tasks, pipeline) in enumerate(steps):
        logs = f"{work}/logs-{number}"
        executor = LocalPipelineExecutor(
            pipeline, tasks, min(tasks, workers), logging_dir=logs, start_method="fork"
        )
        executor.run()


if __name__ == "__main__":
    texts, tokenizer, work, workers = sys.argv[1:]
    for lang in sorted(os.listdir(texts)):
        process(lang, f"{texts}/{lang}", tokenizer, f"{work}/{lang}", int(workers))
