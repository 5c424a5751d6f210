"""What the text that cleaning removed would have cost in tokens."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
from sentencepiece import SentencePieceProcessor

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.facts.files import opened
from newsmill.sql.tallies.cache import Counted
from newsmill.transforms.corpus.manifest import File
from newsmill.transforms.corpus.tables import CLEANING_SAMPLES

KINDS = ("markup", "repetition", "boilerplate")
# As many as one run keeps of a language and kind. A merged file has those of many runs.
_SAMPLES_A_FILE = 200


def cleaning_cost(corpus: Corpus) -> dict[str, dict[str, tuple[int, int]]]:
    """The characters removed and an estimate of their tokens, by language and kind."""
    rates = _tokens_a_character(corpus)
    removed = {lang: chars for lang, *chars in corpus.query("cleaning")}
    costs: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
    for lang in filter(removed.__contains__, corpus.languages):
        ordinary = corpus.tokens[lang] / max(1, corpus.chars[lang])
        for kind, chars in zip(KINDS, removed[lang], strict=True):
            costs[lang][kind] = chars, round(chars * rates.get((lang, kind), ordinary))
    return costs


def _tokens_a_character(corpus: Corpus) -> dict[tuple[str, str], float]:
    chars: Counter[tuple[str, str]] = Counter()
    tokens: Counter[tuple[str, str]] = Counter()
    files = corpus.manifest.tables.get(CLEANING_SAMPLES.name, [])
    inputs = corpus.manifest.tokenizer.model.sha256, _SAMPLES_A_FILE
    for each in corpus.tallies.cache.tallied(["savings"], files, partial(_savings, corpus), inputs):
        for row in each["savings"].to_pylist():
            chars[row["lang"], row["kind"]] += row["chars"]
            tokens[row["lang"], row["kind"]] += row["tokens"]
    return {group: max(0, tokens[group]) / count for group, count in chars.items() if count > 0}


def _savings(corpus: Corpus, files: list[File]) -> Iterator[Counted]:
    """For each file, the characters and tokens that its samples lost, by language and kind."""
    for entry in files:
        sums: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        with opened(corpus.root, entry) as file:
            for batch in pq.ParquetFile(file).iter_batches(100):
                pairs, owners = [], []
                for row in batch.to_pylist():
                    if (own := sums[row["lang"], row["kind"]])["samples"] < _SAMPLES_A_FILE:
                        own.update(samples=1, chars=len(row["before"]) - len(row["after"]))
                        pairs.append((row["before"], row["after"]))
                        owners.append(own)
                saved = tokens_saved(corpus.model, pairs) if pairs else []
                for own, count in zip(owners, saved, strict=True):
                    own["tokens"] += count
        rows = [{"lang": lang, "kind": kind, **own} for (lang, kind), own in sums.items()]
        yield {"savings": pa.Table.from_pylist(rows)}


def tokens_saved(model: SentencePieceProcessor, pairs: list[tuple[str, str]]) -> list[int]:
    """For each pair of texts, how many tokens fewer the second has.

    Pieces do not reach across spaces, so the words that both texts have need no encoding.
    """
    differences = []
    for before, after in pairs:
        old, new = Counter(before.split(" ")), Counter(after.split(" "))
        differences += [" ".join(words.elements()) for words in (old - new, new - old)]
    # One call, so that it takes all cores.
    counts = list(map(len, model.Encode(differences)))
    return [gone - come for gone, come in zip(counts[::2], counts[1::2], strict=True)]
