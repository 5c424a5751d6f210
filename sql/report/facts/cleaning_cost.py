"""What the text that cleaning removed would have cost in tokens."""

from collections import Counter, defaultdict

import pyarrow.parquet as pq
from sentencepiece import SentencePieceProcessor

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.facts.files import opened
from newsmill.transforms.corpus.tables import CLEANING_SAMPLES

KINDS = ("markup", "repetition", "boilerplate")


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
    for entry in corpus.manifest.tables.get(CLEANING_SAMPLES.name, []):
        with opened(corpus.root, entry) as file:
            for batch in pq.ParquetFile(file).iter_batches(100):
                rows = batch.to_pylist()
                saved = tokens_saved(corpus.model, [(row["before"], row["after"]) for row in rows])
                for row, count in zip(rows, saved, strict=True):
                    group = row["lang"], row["kind"]
                    chars[group] += len(row["before"]) - len(row["after"])
                    tokens[group] += count
    return {group: max(0, tokens[group]) / count for group, count in chars.items() if count > 0}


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
