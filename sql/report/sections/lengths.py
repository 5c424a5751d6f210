"""How long the documents are, and how many would not fit a context window."""

from collections.abc import Iterator

import numpy as np

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.figures import share
from newsmill.sql.report.page import Block, Heading, Histograms, Note, Table
from newsmill.sql.report.sections.languages import MOST_LANGUAGES

_WINDOWS = (512, 1024, 2048, 4096, 8192, 32768)
_BIN_ENDS = [2**power for power in range(4, 14)]
_BINS = [*(str(end) if end < 1024 else f"{end // 1024}k" for end in _BIN_ENDS), "more"]
_QUANTILES = {"median": 0.5, "90th percentile": 0.9, "99th percentile": 0.99, "longest": 1}


def lengths(corpus: Corpus) -> Iterator[Block]:
    # Each has two rows: the lengths that occur, rising, and the documents of each length.
    found = {lang: np.array(columns) for lang, *columns in corpus.query("lengths")}
    groups = {lang: found[lang] for lang in corpus.languages}
    histograms = {
        lang: np.bincount(np.searchsorted(_BIN_ENDS, sizes), counts, len(_BINS))
        .astype(int)
        .tolist()
        for lang, (sizes, counts) in list(groups.items())[:MOST_LANGUAGES]
    }
    yield Histograms("Documents by their tokens, up to each number", _BINS, histograms)

    together = np.hstack(list(groups.values()))
    named = [*groups.items(), ("all", together[:, together[0].argsort()])]
    quantiles, too_long = [], []
    for lang, (sizes, counts) in named:
        total = counts.sum()
        places = np.searchsorted(counts.cumsum(), [q * total for q in _QUANTILES.values()])
        quantiles.append([lang, *(f"{n:,.0f}" for n in (sizes @ counts / total, *sizes[places]))])
        too_long.append([lang, *(share(counts[sizes > w].sum(), total, 2) for w in _WINDOWS)])
    yield Table(["language", "mean tokens", *_QUANTILES], quantiles, marked=[len(groups)])

    yield Heading("Documents that exceed a context window")
    sizes, counts = together
    lost = [share(np.maximum(sizes - w, 0) @ counts, sizes @ counts, 2) for w in _WINDOWS]
    header = ["language", *(f"over {window:,}" for window in _WINDOWS)]
    yield Table(header, [*too_long, ["tokens cut off", *lost]], marked=[len(groups)])
    yield Note(
        "The last row is the share of all tokens that cutting each document at the window would "
        "lose; packing loses none. Lengths are without BOS and EOS."
    )
