"""Train each recipe on a corpus's sample, and measure it on NTREX and UD Japanese GSD.

python benchmarks/tokenizer_recipes.py CORPUS GOLD [--recipe NAME]... [--size N] [--threads N]

GOLD holds the folders ntrex and ud. Exits with 1 if word-aligned misses a target beside bpe.
"""

import argparse
import resource
import sys
import time
import unicodedata
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, get_args

import sentencepiece

from newsmill.sql import connect
from newsmill.transforms.corpus.manifest import read_manifest
from newsmill.transforms.settings.tokenizer import Recipe, TokenizerSettings
from newsmill.transforms.stages.tokenizer.train import train_candidates
from newsmill.transforms.stages.tokenizer.words import straddles

NTREX = {"en": "src.eng", "de": "ref.deu", "fr": "ref.fra", "ja": "ref.jpn"}
MOST_STRADDLING = 0.02
MOST_TIME = 4


class Result(NamedTuple):
    chars_a_token: dict[str, float]
    straddling: float
    seconds: float
    cpu_seconds: float
    gigabytes: float


def sample(corpus: str) -> Iterator[str]:
    listed = f"{corpus}/{read_manifest(corpus).tokenizer.sample.path}"
    query = "SELECT text FROM documents SEMI JOIN sampled USING (doc_id)"
    with connect(corpus) as connection:
        connection.read_parquet(listed).filter("purpose = 'training'").create_view("sampled")
        for batch in connection.sql(query).to_arrow_reader(1024):
            yield from batch["text"].to_pylist()


def gold_sentences(gold: Path) -> Iterator[list[str]]:
    for block in (gold / "ud/ja_gsd-ud-test.conllu").read_text("utf-8").strip().split("\n\n"):
        forms = [line.split("\t")[1] for line in block.splitlines() if not line.startswith("#")]
        yield ["".join(unicodedata.normalize("NFKC", form).split()) for form in forms]


def straddling(model: sentencepiece.SentencePieceProcessor, gold: Path) -> float:
    verdicts = []
    for words in gold_sentences(gold):
        boundaries = [0, *accumulate(map(len, words))]
        spans = model.Encode("".join(words), return_type="offset_mapping")["offsets"]
        verdicts += [straddles(start, end, boundaries) for start, end in spans]
    return sum(verdicts) / len(verdicts)


def chars_a_token(model: sentencepiece.SentencePieceProcessor, gold: Path, name: str) -> float:
    lines = (gold / f"ntrex/newstest2019-{name}.txt").read_text("utf-8").splitlines()
    return sum(map(len, lines)) / sum(map(len, model.Encode(lines)))


def measure(recipe: Recipe, options: argparse.Namespace) -> Result:
    sentencepiece.set_min_log_level(2)
    settings = TokenizerSettings(recipe=recipe, vocab_sizes=[options.size])
    start = time.process_time()
    (trained,) = train_candidates(sample(options.corpus), settings, options.threads)
    cpu_seconds = time.process_time() - start
    if options.keep:
        (options.keep / f"{trained.name}.model").write_bytes(trained.content)
    model = sentencepiece.SentencePieceProcessor(model_proto=trained.content)
    return Result(
        {lang: chars_a_token(model, options.gold, name) for lang, name in NTREX.items()},
        straddling(model, options.gold),
        trained.seconds,
        cpu_seconds,
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
    )


def misses(aligned: Result, bpe: Result) -> Iterator[str]:
    if aligned.straddling > MOST_STRADDLING:
        yield f"more than {MOST_STRADDLING:.1%} of its tokens straddle"
    for lang in NTREX:
        if aligned.chars_a_token[lang] < bpe.chars_a_token[lang]:
            yield f"it needs more tokens than bpe for {lang}"
    if aligned.seconds > MOST_TIME * bpe.seconds:
        yield f"it trains for more than {MOST_TIME} times as long as bpe"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("gold", type=Path)
    parser.add_argument("--recipe", action="append", choices=get_args(Recipe))
    parser.add_argument("--size", type=int, default=48_000)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="an existing folder for the models")
    options = parser.parse_args()

    print(f"| recipe | {' | '.join(NTREX)} | straddling | seconds | CPU seconds | peak GB |")
    print("| --- " * (len(NTREX) + 5) + "|")
    results = {}
    for recipe in options.recipe or get_args(Recipe):
        # A process each, for its own peak of memory.
        with ProcessPoolExecutor(1) as process:
            result = results[recipe] = process.submit(measure, recipe, options).result()
        rates = " | ".join(f"{rate:.3f}" for rate in result.chars_a_token.values())
        costs = f"{result.seconds:.0f} | {result.cpu_seconds:.0f} | {result.gigabytes:.1f}"
        print(f"| `{recipe}` | {rates} | {result.straddling:.2%} | {costs} |", flush=True)
    if not {"word-aligned", "bpe"} <= results.keys():
        return 0
    missed = list(misses(results["word-aligned"], results["bpe"]))
    print(f"\nword-aligned: {'; '.join(missed) or 'all targets are met'}.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
