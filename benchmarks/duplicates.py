"""Near duplicates and leaks, checked without newsmill's code.

    python benchmarks/duplicates.py CORPUS ARTICLES WORK_FOLDER

CORPUS was built from ARTICLES, a folder of zstd JSON Lines. Similarity here is the Jaccard index
of Python sets of 5-grams. The planted edits are run through `newsmill` in WORK_FOLDER.
"""

import argparse
import json
import random
import re
import subprocess
import unicodedata
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import pyarrow.parquet as pq

PLANTED_A_LANGUAGE = 2_000
CROWD = 100_000
TEMPLATE_CROWD = 3_000
SENTENCE_END = re.compile(r"\n|(?<=[.!?]) |(?<=[。！？])")
SIZES = (bool, len)


def grams(text: str) -> set[str]:
    bare = "".join(unicodedata.normalize("NFKC", text).casefold().split())
    return {bare[at : at + 5] for at in range(max(1, len(bare) - 4))}


def jaccard(one: set[str], other: set[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared)


def stored(corpus: Path, table: str, columns: list[str]) -> list[dict]:
    manifest = json.loads((corpus / "manifest.json").read_text())
    files = manifest["tables"].get(table) or [shard[table] for shard in manifest["shards"]]
    tables = (pq.ParquetFile(corpus / file["path"]).read(columns) for file in files)
    return [row for each in tables for row in each.to_pylist()]


def run(rows: list[dict], out: Path, corpus: Path) -> Path:
    source = out.with_suffix(".jsonl")
    source.write_text("".join(json.dumps(row) + "\n" for row in rows))
    model = corpus / "tokenizer/tokenizer.model"
    command = ["newsmill", "run", source, "--out", out, "--tokenizer", model, "--no-prefect"]
    subprocess.run([*command, "--set=boilerplate.remove=false"], check=True, capture_output=True)
    return out


def edited(text: str, other: str, chance: random.Random) -> str | None:
    """With insertions, deletions and replacements, until one more would fall below 0.9."""
    original, result = grams(text), None
    for _ in range(40):
        at, length = chance.randrange(len(text) + 1), 1 + chance.randrange(1 + len(text) // 50)
        start = chance.randrange(len(other))
        added, removed = chance.choice([(length, 0), (0, length), (length, length)])
        attempt = text[:at] + other[start : start + added] + text[at + removed :]
        if 0.9 <= jaccard(original, grams(attempt)) < 1:
            text = result = attempt
    return result


def planted_edits(documents: list[dict], corpus: Path, work: Path) -> None:
    chance, rows, similarities = random.Random(0), [], defaultdict(list)
    for lang in sorted({each["lang"] for each in documents}):
        texts = [each["text"] for each in documents if each["lang"] == lang]
        for text in chance.sample(texts, len(texts)):
            if len(text) < 20_000 and (edit := edited(text, chance.choice(texts), chance)):
                similarities[lang].append(jaccard(grams(text), grams(edit)))
                rows += [{"id": len(rows), "lang": lang, "content": each} for each in (text, edit)]
            if len(similarities[lang]) == PLANTED_A_LANGUAGE:
                break
    kept = stored(run(rows, work / "planted", corpus), "documents", ["id", "lang"])
    left = Counter((each["lang"], each["id"]) for each in kept)
    for lang, found in similarities.items():
        missed = sum(count == 2 for (of, _), count in left.items() if of == lang)
        print(
            f"{lang}: {1 - missed / len(found):.2%} of {len(found):,} planted edits dropped "
            f"(mean similarity {sum(found) / len(found):.3f})"
        )


def least_similar_drop(documents: list[dict], corpus: Path, articles: Path, work: Path) -> None:
    """A corpus lacks the text of its drops, so a run that drops nothing by similarity gives it."""
    drops = stored(corpus, "dropped", ["doc_id", "reason", "duplicate_of", "detail"])
    # A leak of sentences need not be similar, nor need the copies that went with it.
    drops = [each for each in drops if not re.search("sentences|too", each["detail"] or "")]
    out, model = work / "undeduped", corpus / "tokenizer/tokenizer.model"
    command = ["newsmill", "run", articles, "--out", out, "--tokenizer", model, "--no-prefect"]
    off = ["--set=dedupe.near=false", "--set=dedupe.leaks=false"]
    subprocess.run(command + off, check=True, capture_output=True)
    text = {each["doc_id"]: each["text"] for each in stored(out, "documents", ["doc_id", "text"])}
    kept = {each["doc_id"] for each in documents}
    for reason in ("near_duplicate", "split_leak"):
        pairs = [(d["doc_id"], d["duplicate_of"]) for d in drops if d["reason"] == reason]
        least = min(jaccard(grams(text[copy]), grams(text[keeper])) for copy, keeper in pairs)
        orphans = sum(keeper not in kept for _, keeper in pairs)
        print(f"{reason}: {len(pairs):,}, least similarity {least:.3f}, keeper gone: {orphans}")


def leaks(documents: list[dict]) -> None:
    """Exact: a text that is 0.8 similar to another lacks at most a fifth of its grams."""
    train = [each for each in documents if each["split"] == "train"]
    held = [grams(each["text"]) for each in documents if each["split"] != "train"]
    frequency: Counter[str] = Counter()
    for each in train[::20]:
        frequency.update(grams(each["text"]))
    holders = defaultdict(list)
    # Probing with the rarest 30% leaves few candidates to compare.
    probes = [sorted(each, key=frequency.__getitem__)[: len(each) * 3 // 10 + 1] for each in held]
    for number, probe in enumerate(probes):
        for gram in probe:
            holders[gram].append(number)
    leaked = set()
    for each in train:
        own = grams(each["text"])
        hits = Counter(number for gram in own if gram in holders for number in holders[gram])
        for number, count in hits.items():
            enough = count >= len(probes[number]) - len(held[number]) // 5
            if enough and jaccard(own, held[number]) >= 0.8:
                leaked.add(number)
    print(f"val and test: {len(leaked)} of {len(held):,} are 0.8 similar to a train document")


def sentence_leaks(documents: list[dict]) -> None:
    """By the number of their sentences, or by their bytes."""
    for least in (40, 1):
        train, held = set(), []
        for each in documents:
            pieces = (x.strip().encode() for x in SENTENCE_END.split(each["text"]))
            own = [x for x in pieces if len(x) >= least]
            (train.update if each["split"] == "train" else held.append)(own)
        leaked = sum(
            any(2 * sum(size(x) for x in own if x in train) > sum(map(size, own)) for size in SIZES)
            for own in held
        )
        print(f"val and test: {leaked} are mostly train's sentences of {least} bytes or more")


def plain_link(link: str) -> tuple:
    parts = urlsplit(link.strip())
    tracking = ("utm_", "at_", "ns_", "ito", "wt_mc", "xtor")
    query = sorted(pair for pair in parse_qsl(parts.query) if not pair[0].startswith(tracking))
    return parts.netloc.lower().removeprefix("www."), unquote(parts.path).rstrip("/"), *query


def shared_links(documents: list[dict]) -> None:
    linked = [(plain_link(each["link"]), each["split"]) for each in documents if each["link"]]
    train = {link for link, split in linked if split == "train"}
    shared = sum(link in train for link, split in linked if split != "train")
    print(f"val and test: {shared} share a link with a train document")


def crowds(documents: list[dict], corpus: Path, work: Path) -> None:
    """Texts that all share most of their bands."""
    text = next(each["text"] for each in documents if 400 < len(each["text"]) < 500)
    for count in (CROWD // 4, CROWD):
        rows = [{"lang": "en", "content": f"{text} {n:06}"} for n in range(count)]
        out = run(rows, work / f"crowd-{count}", corpus)
        (record,) = json.loads((out / "manifest.json").read_text())["runs"]
        print(f"{count:,} near copies: {record['kept']} kept in {record['seconds']['dedupe']} s")


def template_crowd(documents: list[dict], corpus: Path, work: Path) -> None:
    """One text with words in slots, so that each article has few twins and many near misses."""
    chance = random.Random(0)
    words = next(each["text"] for each in documents if len(each["text"].split()) > 300).split()
    slots = {at: chance.sample(words, 40) for at in chance.sample(range(150), 16)}
    texts = (
        " ".join(chance.choice(slots.get(at, [word])) for at, word in enumerate(words[:150]))
        for _ in range(TEMPLATE_CROWD)
    )
    out = run([{"lang": "en", "content": text} for text in texts], work / "template", corpus)
    kept = [
        (grams(each["text"]), each["split"]) for each in stored(out, "documents", ["text", "split"])
    ]
    twins = sum(
        jaccard(one, other) >= (0.8 if split == other_split else 0.7)
        for (one, split), (other, other_split) in combinations(kept, 2)
    )
    print(f"{TEMPLATE_CROWD:,} from a template: {len(kept):,} kept, with {twins:,} pairs of twins")


def one_link(documents: list[dict], corpus: Path, work: Path) -> None:
    texts = sorted((each["text"] for each in documents), key=lambda text: abs(len(text) - 5_000))
    for count in (100, 1_000):
        rows = [{"lang": "en", "link": "//a.example/", "content": text} for text in texts[:count]]
        out = run(rows, work / f"link-{count}", corpus)
        (record,) = json.loads((out / "manifest.json").read_text())["runs"]
        print(f"{count:,} under one link: {record['kept']} kept in {record['seconds']['dedupe']} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "articles", "work"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    given.work.mkdir(parents=True)
    documents = stored(given.corpus, "documents", ["doc_id", "link", "lang", "split", "text"])
    shared_links(documents)
    planted_edits(documents, given.corpus, given.work)
    leaks(documents)
    sentence_leaks(documents)
    least_similar_drop(documents, given.corpus, given.articles, given.work)
    crowds(documents, given.corpus, given.work)
    template_crowd(documents, given.corpus, given.work)
    one_link(documents, given.corpus, given.work)


if __name__ == "__main__":
    main()
