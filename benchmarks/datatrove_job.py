"""datatrove's filters, masking, MinHash and tokenizing, for speed.py. It needs a Python of its own.

python benchmarks/datatrove_job.py TEXTS TOKENIZER_JSON WORK WORKERS

TEXTS has a folder for each language. The filters are the three kinds that FineWeb 2 uses: C4's
needs spaces between words, and the language filter downloads its model. MinHash has its defaults,
and nothing is shuffled. For each language it prints how many documents each step left.
"""

import os
import sys

# Once, before forking. Each step's processes would otherwise import it anew.
import spacy  # noqa: F401
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline import filters
from datatrove.pipeline.dedup import minhash
from datatrove.pipeline.formatters import PIIFormatter
from datatrove.pipeline.formatters.base import BaseFormatter
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.tokens import DocumentTokenizer
from datatrove.pipeline.writers import JsonlWriter

# Gopher wants some of these in a document. Its own are English.
STOP_WORDS = {
    "de": "der die das und in von zu den mit ist im für auf ein eine",
    "en": "the be to of and that have with a in is for on",
    "fr": "de la le les et des en un une du à pour dans est",
    "ja": "の に を は た て が と で し",
}


class EachLineOnce(BaseFormatter):
    """Many feeds give the description again as the content, for which Gopher would drop them."""

    name = "Each line once"

    def format(self, text: str) -> str:
        return "\n".join(dict.fromkeys(text.split("\n")))


def quality_filters(lang: str) -> list:
    """The defaults, less strict where they would drop teasers, or most of a language."""
    stop_words = STOP_WORDS.get(lang, "").split()
    return [
        # Much of a short text is its commonest n-gram, even one that occurs once.
        filters.GopherRepetitionFilter(top_n_grams=((2, 0.4), (3, 0.5), (4, 0.6)), language=lang),
        # A teaser may end without a full stop, and Japanese lines have few characters.
        filters.FineWebQualityFilter(
            line_punct_exclude_zero=True, short_line_thr=1, char_duplicates_ratio=0.1, language=lang
        ),
        filters.GopherQualityFilter(
            min_doc_words=5,
            min_avg_word_length=1 if lang == "ja" else 3,
            max_ellipsis_lines_ratio=None,
            max_non_alpha_words_ratio=0.65,
            min_stop_words=1 if stop_words else None,
            stop_words=stop_words,
            language=lang,
        ),
    ]


def process(lang: str, texts: str, tokenizer: str, work: str, workers: int) -> list[int]:
    """Returns the numbers of documents that were read, passed the filters, and were kept."""
    clean, signatures, pairs, removed = (
        f"{work}/{name}" for name in ("clean", "signatures", "pairs", "removed")
    )
    cleaning = [EachLineOnce(), *quality_filters(lang), PIIFormatter()]
    tokenize = DocumentTokenizer(f"{work}/tokens", tokenizer, shuffle_documents=False)
    steps = [
        (workers, [JsonlReader(texts), *cleaning, JsonlWriter(clean, compression=None)]),
        (workers, [JsonlReader(clean), minhash.MinhashDedupSignature(signatures, language=lang)]),
        (minhash.MinhashConfig().num_buckets, [minhash.MinhashDedupBuckets(signatures, pairs)]),
        (1, [minhash.MinhashDedupCluster(pairs, removed)]),
        (workers, [JsonlReader(clean), minhash.MinhashDedupFilter(removed), tokenize]),
    ]
    stats = []
    for number, (tasks, pipeline) in enumerate(steps):
        logs = f"{work}/logs-{number}"
        executor = LocalPipelineExecutor(
            pipeline, tasks, min(tasks, workers), logging_dir=logs, start_method="fork"
        )
        stats.append(executor.run().stats)
        if not os.path.isdir(clean):
            return [stats[0][1]["total"].total, 0, 0]
    formatting, deduplication = stats[0][1], stats[-1][1]
    counts = formatting["total"], deduplication["total"], deduplication["forwarded"]
    return [count.total for count in counts]


def report(name: str, read: int, passed: int, kept: int) -> None:
    print(f"{name}: {read:,} documents, {passed:,} after the filters, {kept:,} kept", flush=True)


if __name__ == "__main__":
    texts, tokenizer, work, workers = sys.argv[1:]
    counts = []
    for lang in sorted(os.listdir(texts)):
        counts.append(process(lang, f"{texts}/{lang}", tokenizer, f"{work}/{lang}", int(workers)))
        report(lang, *counts[-1])
    report("In all", *map(sum, zip(*counts, strict=True)))
