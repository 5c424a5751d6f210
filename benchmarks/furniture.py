"""Furniture that is left in a corpus, and text that is lost, measured without newsmill's code.

python benchmarks/furniture.py CORPUS ARTICLES [--show N]

ARTICLES is the folder of JSON Lines files that the corpus was made from. Documents are matched to
its rows by `id`. A word is a run of letters or digits, and a site is the host of a link.
"""

import argparse
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import pyarrow.parquet as pq
from residue import source_fields

SHARED_RUN, OWN_RUN = 8, 6
SMALLEST_SITE, FEWEST_SHARING, SHARE = 30, 10, 0.1
DUPLICATES = ("duplicate_link", "later_version", "duplicate_text", "near_duplicate", "split_leak")

Run = tuple[str, ...]


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold())


def runs_of(words: list[str], size: int) -> Iterator[Run]:
    return zip(*(words[start:] for start in range(size)), strict=False)


def units_of(text: str) -> Iterator[tuple[int, Run]]:
    """Each run of 8 words within a line, and each shorter line, after its position in the text."""
    at = 0
    for words in filter(None, map(words_of, text.split("\n"))):
        yield from enumerate(runs_of(words, min(SHARED_RUN, len(words))), at)
        at += len(words)


def furniture(documents: list[dict[str, str]], show: int) -> None:
    by_site = defaultdict(list)
    for document in documents:
        host = urlsplit(document["link"] or "").hostname or ""
        by_site[host.removeprefix("www.")].append(document["text"])
    shared, total, examples = Counter[str](), 0, {}
    for site, texts in by_site.items():
        if len(texts) >= SMALLEST_SITE:
            counts = Counter(run for text in texts for run in {run for _, run in units_of(text)})
            least = max(FEWEST_SHARING, SHARE * len(texts))
            for text in texts:
                found = [(at, run) for at, run in units_of(text) if counts[run] >= least]
                shared[site] += len({at + n for at, run in found for n in range(len(run))})
                total += len(words_of(text))
            examples[site] = [(" ".join(run), n) for run, n in counts.most_common(5) if n >= least]
    print(f"Words that a site's documents share: {shared.total():,} of {total:,}", end=", ")
    print(f"{shared.total() / total:.3%}")
    for site, count in shared.most_common(show):
        print(f"  {site}: {count:,} {examples[site]}")


def lost(documents: list[dict[str, str]], contents: dict[str, str], spared: set[str]) -> None:
    rows_with = Counter(
        run for text in contents.values() for run in set(map(hash, runs_of(words_of(text), OWN_RUN)))
    )
    texts = {document["id"]: document["text"] for document in documents}
    gone = total = 0
    for name in contents.keys() - spared:
        runs = map(hash, runs_of(words_of(contents[name]), OWN_RUN))
        own = {run for run in runs if rows_with[run] == 1}
        gone += len(own - set(map(hash, runs_of(words_of(texts.get(name, "")), OWN_RUN))))
        total += len(own)
    print(f"Runs that only one row has, and that are lost: {gone:,} of {total:,}, {gone / total:.3%}")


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
