"""Furniture that is left in a corpus, and text that is lost, measured without newsmill's code.

python benchmarks/furniture.py CORPUS ARTICLES [--show N]

ARTICLES is the folder of JSON Lines files that the corpus was made from. Documents are matched to
its rows by `id`. A word is a run of letters or digits, and a site is the host of a link.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import numpy.typing as npt
import pyarrow.parquet as pq
from residue import source_fields

SHARED_RUN, OWN_RUN = 8, 6
SMALLEST_SITE, FEWEST_SHARING, SHARE = 30, 10, 0.1
DUPLICATES = ("duplicate_link", "later_version", "duplicate_text", "near_duplicate", "split_leak")

ALL_RUNS, IN_A_LINE = "Runs that only one row has", "... that lie within one line"

_WEIGHTS = np.random.default_rng(0).integers(2**62, size=SHARED_RUN) | 1

Hashes = npt.NDArray[np.int64]


def words_of(text: str) -> Hashes:
    return np.array(list(map(hash, re.findall(r"\w+", text.lower()))), np.int64)


def runs_of(words: Hashes, size: int) -> Hashes:
    """A hash for each run of `size` words."""
    return np.correlate(words, _WEIGHTS[:size]) if len(words) >= size else words[:0]


def shared_words(texts: list[str]) -> tuple[Counter[str], int]:
    """For one site, the lines with shared words and how many each has, and the number of words."""
    split = [[(line, words_of(line)) for line in text.split("\n")] for text in texts]
    documents = [
        [(line, len(w), runs_of(w, min(SHARED_RUN, len(w)))) for line, w in lines if len(w)]
        for lines in split
    ]
    distinct = [np.unique(np.concatenate([each[2] for each in d])) for d in documents if d]
    runs, counts = np.unique(np.concatenate(distinct), return_counts=True)
    frequent = set(runs[counts >= max(FEWEST_SHARING, SHARE * len(texts))].tolist())
    shared, total = Counter[str](), 0
    for line, size, runs in chain.from_iterable(documents):
        starts = [at for at, run in enumerate(runs.tolist()) if run in frequent]
        if starts:
            shared[line] += len({at + n for at in starts for n in range(min(SHARED_RUN, size))})
        total += size
    return shared, total


def furniture(documents: list[dict[str, str]], show: int) -> None:
    by_site = defaultdict(list)
    for document in documents:
        host = urlsplit(document["link"] or "").hostname or ""
        by_site[host.removeprefix("www.")].append(document["text"])
    sites = {s: shared_words(texts) for s, texts in by_site.items() if len(texts) >= SMALLEST_SITE}
    counts = Counter({site: lines.total() for site, (lines, _) in sites.items()})
    shared, total = counts.total(), sum(words for _, words in sites.values())
    print(f"Words that a site's documents share: {shared:,} of {total:,}, {shared / total:.3%}")
    for site, count in counts.most_common(show):
        print(
            f"  {site}: {count:,}", *(f"{line[:80]!r}" for line, _ in sites[site][0].most_common(3))
        )


def lost(documents: list[dict[str, str]], contents: dict[str, str], spared: set[str]) -> None:
    """Removing a line also loses the runs that cross it, so those within a line are given too."""
    by_row = {name: np.unique(runs_of(words_of(text), OWN_RUN)) for name, text in contents.items()}
    runs, counts = np.unique(np.concatenate(list(by_row.values())), return_counts=True)
    repeated = runs[counts > 1]
    texts = {document["id"]: document["text"] for document in documents}
    gone, total = Counter[str](), Counter[str]()
    for name in by_row.keys() - spared:
        runs = by_row[name]
        own = runs[repeated.take(repeated.searchsorted(runs), mode="clip") != runs]
        is_gone = np.isin(own, runs_of(words_of(texts.get(name, "")), OWN_RUN), invert=True)
        lines = [runs_of(words_of(line), OWN_RUN) for line in contents[name].split("\n")]
        in_a_line = np.isin(own, np.concatenate(lines))
        gone.update({ALL_RUNS: is_gone.sum(), IN_A_LINE: (is_gone & in_a_line).sum()})
        total.update({ALL_RUNS: len(own), IN_A_LINE: in_a_line.sum()})
    for kind, count in total.items():
        print(f"{kind}, lost: {gone[kind]:,} of {count:,}, {gone[kind] / count:.3%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--show", type=int, default=0, help="list so many of the worst sites")
    asked = parser.parse_args()
    manifest = json.loads((asked.corpus / "manifest.json").read_text(encoding="utf-8"))
    shards = [asked.corpus / shard["documents"]["path"] for shard in manifest["shards"]]
    documents = pq.read_table(shards, columns=["id", "link", "text"]).to_pylist()
    drops = pq.read_table([asked.corpus / file["path"] for file in manifest["tables"]["dropped"]])
    duplicates = {row["id"] for row in drops.to_pylist() if row["reason"] in DUPLICATES}
    furniture(documents, asked.show)
    contents = {name: fields[-1] for name, fields in source_fields(asked.articles).items()}
    lost(documents, contents, duplicates)


if __name__ == "__main__":
    main()
