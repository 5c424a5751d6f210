"""What the text that cleaning removed would have cost in tokens."""

from collections import Counter, defaultdict
from itertools import chain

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
            batches = pq.ParquetFile(file).iter_batches(100)
            for row in chain.from_iterable(batch.to_pylist() for batch in batches):
                group = row["lang"], row["kind"]
                chars[group] += len(row["before"]) - len(row["after"])
                tokens[group] += tokens_saved(corpus.model, row["before"], row["after"])
    return {group: max(0, tokens[group]) / count for group, count in chars.items() if count > 0}


def tokens_saved(model: SentencePieceProcessor, before: str, after: str) -> int:
    """Pieces do not reach across spaces, so the words that both texts have need no encoding."""
    old, new = Counter(before.split(" ")), Counter(after.split(" "))
    gone, come = (" ".join(words.elements()) for words in (old - new, new - old))
    return len(model.Encode(gone)) - len(model.Encode(come))
