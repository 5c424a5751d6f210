"""The distribution of each signal, by language."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.figures import MISSING, share
from newsmill.sql.report.page import Block, Code, Histograms, Note, Table, Text
from newsmill.sql.report.sections.languages import main_languages
from newsmill.sql.tallies.queries import SHARE_ENDS
from newsmill.transforms.corpus.schemas import optional_columns
from newsmill.transforms.stages.filtering.signals import SIGNALS

# Two rows: the values that occur, and the documents with each.
Counts = npt.NDArray[np.float64]

_RANKS = [0, 0.25, 0.5, 0.75, 0.9, 0.99, 0.999, 1]
_BY_SIGNAL = """
SELECT signal, lang, list(value), list(documents)
FROM (SELECT signal, lang, value, sum(documents) AS documents FROM signal_counts GROUP BY ALL)
GROUP BY ALL
"""


def signals(corpus: Corpus) -> Iterator[Block]:
    if not corpus.manifest.has_signals:
        return
    languages, meanings = main_languages(corpus), {each.name: each.meaning for each in SIGNALS}
    found: dict[str, dict[str, Counts]] = defaultdict(dict)
    for name, lang, *columns in corpus.db.sql(_BY_SIGNAL).fetchall():
        found[name][lang] = np.array(columns)
    flags: list[list[Text]] = []
    charts = []
    for column in optional_columns(corpus.manifest.shards):
        name, meaning = column.name, meanings.get(column.name, "your own")
        counts = {lang: found[name][lang] for lang in languages if lang in found[name]}
        if pa.types.is_boolean(column.type):
            flags.append([[Code(name)], meaning, *map(_true_share, map(counts.get, languages))])
        elif counts:
            charts.append(_histograms(f"{name}: {meaning}", counts))
    yield Table(["documents with", "which means", *languages], flags, label_columns=2)
    yield from charts
    yield Note(
        [
            "A bar has the documents with a value up to its number. Each signal is a column of ",
            Code("documents"),
            ", and ",
            Code("newsmill stats DIR signals"),
            " has their quantiles.",
        ]
    )


def _true_share(counts: Counts | None) -> str:
    return MISSING if counts is None else share(counts[0] @ counts[1], counts[1].sum())


def _histograms(title: str, counts: dict[str, Counts]) -> Histograms:
    values, documents = np.hstack(list(counts.values()))
    ends = np.array(SHARE_ENDS)
    if values.min() < 0 or values.max() > 1:
        ends = np.unique(np.quantile(values, _RANKS, weights=documents, method="inverted_cdf"))
    bars = {
        lang: np.bincount(ends.searchsorted(each[0]), each[1], len(ends)).astype(int).tolist()
        for lang, each in counts.items()
    }
    return Histograms(title, [f"{end:.3g}" for end in ends], bars, narrow=True)
