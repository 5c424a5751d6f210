"""How well a run finds the main text of whole pages, measured without newsmill's cleaning code.

python benchmarks/pages.py PAGES [--libraries]

PAGES is a folder with `pages.jsonl.zst` (`id`, `link`, `content`) and `gold.jsonl.zst` (`id`,
`lang`, `set`, and either the whole `body` or snippets that the text is `with` and `without`).
A page that the run drops counts as an empty text. `--libraries` also measures, on their own, those
of trafilatura, resiliparse and readability-lxml that are installed.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from statistics import mean

import pyarrow as pa
import pyarrow.parquet as pq

Texts = dict[str, str]


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in pa.input_stream(path).read().split(b"\n") if line]


def texts_of_a_run(source: Path) -> Texts:
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder) / "corpus"
        newsmill = Path(sys.executable).with_name("newsmill")
        command = [newsmill, "run", source, "--out", corpus, "--no-prefect"]
        subprocess.run(command, check=True, stdout=sys.stderr)
        shards = json.loads((corpus / "manifest.json").read_text(encoding="utf-8"))["shards"]
        tables = (pq.read_table(corpus / shard["documents"]["path"]) for shard in shards)
        return {row["id"]: row["text"] for table in tables for row in table.to_pylist()}


def libraries() -> Iterator[tuple[str, Callable[[str], str | None]]]:
    with suppress(ImportError):
        from trafilatura import extract

        yield "trafilatura", lambda page: extract(page, include_comments=False)
        yield "trafilatura, fast", lambda page: extract(page, include_comments=False, fast=True)
    with suppress(ImportError):
        from resiliparse.extract.html2text import extract_plain_text as plain

        options = {"list_bullets": False, "alt_texts": False}
        yield "resiliparse", lambda page: plain(page, main_content=True, **options)
        from readability import Document

        yield "readability-lxml", lambda page: plain(Document(page).summary(), **options)


def four_grams(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", unicodedata.normalize("NFC", text))
    return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))


def squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def f_score(precision: float, recall: float) -> str:
    score = 2 * precision * recall / (precision + recall)
    return f"{score:.3f} (precision {precision:.3f}, recall {recall:.3f})"


def on_bodies(texts: Texts, gold: list[dict]) -> str:
    """Precision and recall are each a mean over pages, as in scrapinghub's benchmark."""
    pairs = [(four_grams(texts.get(page["id"], "")), four_grams(page["body"])) for page in gold]
    return f_score(
        mean((found & true).total() / found.total() for found, true in pairs if found),
        mean((found & true).total() / true.total() for found, true in pairs if true),
    )


def snippets_found(texts: Texts, gold: list[dict], kind: str) -> list[bool]:
    pages = ((squeezed(texts.get(page["id"], "")), page[kind]) for page in gold)
    return [squeezed(snippet) in text for text, snippets in pages for snippet in snippets]


def report(name: str, texts: Texts, gold: list[dict]) -> None:
    def of_set(name: str) -> list[dict]:
        return [page for page in gold if page["set"] == name]

    wanted, unwanted = (
        snippets_found(texts, of_set("trafilatura"), x) for x in ("with", "without")
    )
    precision = sum(wanted) / (sum(wanted) + sum(unwanted))
    print(name)
    print(f"  scrapinghub, F1 of word 4-grams  {on_bodies(texts, of_set('scrapinghub'))}")
    print(f"  trafilatura, F-score of snippets {f_score(precision, mean(wanted))}")
    for lang in sorted({page["lang"] for page in of_set("fundus")}):
        found = snippets_found(texts, [x for x in of_set("fundus") if x["lang"] == lang], "with")
        print(f"  fundus, paragraphs kept in {lang}    {sum(found)} of {len(found)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--libraries", action="store_true")
    arguments = parser.parse_args()
    source, gold = arguments.pages / "pages.jsonl.zst", rows(arguments.pages / "gold.jsonl.zst")
    texts, pages = texts_of_a_run(source), rows(source)
    report(f"newsmill run, {len(texts)} of {len(pages)} pages kept", texts, gold)
    for name, extract in libraries() if arguments.libraries else ():
        start = time.process_time()
        texts = {page["id"]: extract(page["content"]) or "" for page in pages}
        milliseconds = (time.process_time() - start) * 1000 / len(pages)
        report(f"{name}, {milliseconds:.0f} ms of CPU a page", texts, gold)


if __name__ == "__main__":
    main()
