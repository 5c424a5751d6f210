"""A corpus ten times as large, whose added articles are no duplicates.

python benchmarks/tenfold.py ARTICLES OUT

Each of nine copies swaps every word for another of its script, case and length that is about as
frequent in the file. One copy always makes the same swap, so it keeps the original's duplicates,
repetitions and boilerplate. Markup, addresses and the words that the text rules look for stay.
"""

import json
import re
import shutil
import sys
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pyarrow as pa

from newsmill.transforms.text import TEXT_FIELDS
from newsmill.transforms.text.rules import RULES

_STAYS = (
    r"<[^<>]*+>|&lt;.{1,2000}?&gt;|&#?\w+;|https?://\S+|［＃[^］]*+］|【[^】]*+】|青空文庫作成ファイル"
    r"|The post|first on|Der Beitrag|[Aa]rticle"
)
_WORD = r"[A-Za-zÀ-ÖØ-öø-ÿ]{3,}+|[一-鿿]++|[ァ-ヶー]{2,}+"
# Splitting by it leaves the words at every third place.
_CUES = "|".join(rule.cue for rule in RULES if rule.cue and rule.on not in ("raw", "markup"))
_SPLIT = re.compile(f"({_STAYS}|{_CUES})|({_WORD})")


def articles(file: Path) -> Iterator[dict]:
    with pa.input_stream(file) as stream:
        yield from map(json.loads, filter(None, stream.read().split(b"\n")))


def swaps(file: Path, times: int) -> list[dict[str | None, str]]:
    """For each copy. That many words of neighbouring ranks take turns."""
    counts = Counter(
        word
        for article in articles(file)
        for name in TEXT_FIELDS
        for word in _SPLIT.split(article.get(name) or "")[2::3]
        if word
    )
    kinds = defaultdict(list)
    for word, _ in counts.most_common():
        kinds[bisect("ァ一", word[0]), word.istitle(), len(word)].append(word)
    tables: list[dict[str | None, str]] = [{None: ""} for _ in range(1, times)]
    for words in kinds.values():
        for start in range(0, len(words), times):
            ring = words[start : start + times]
            for turn, table in enumerate(tables, 1):
                table.update(zip(ring, (ring * times)[turn:] + ring, strict=False))
    return tables


def multiply(out: Path, times: int, file: Path) -> None:
    shutil.copyfile(file, out / file.name)
    tables = swaps(file, times)
    with ExitStack() as stack:
        copies = [
            stack.enter_context(
                pa.output_stream(out / f"copy-{n}-{file.name}", buffer_size=1 << 20)
            )
            for n in range(1, times)
        ]
        for article in articles(file):
            texts = {name: _SPLIT.split(article[name]) for name in TEXT_FIELDS if article.get(name)}
            words = {name: parts[2::3] for name, parts in texts.items()}
            for parts in texts.values():
                parts[1::3] = [each or "" for each in parts[1::3]]
            for number, (copy, table) in enumerate(zip(copies, tables, strict=True), 1):
                changed = article | relabelled(article, number)
                for name, parts in texts.items():
                    parts[2::3] = map(table.__getitem__, words[name])
                    changed[name] = "".join(parts)
                copy.write(json.dumps(changed, ensure_ascii=False).encode() + b"\n")


def relabelled(article: dict, copy: int) -> dict:
    link, feed = article.get("link"), article.get("feed")
    return {
        "id": f"{copy}-{article.get('id')}",
        "link": link and re.sub(r"^(?:\w+://[^/?#]*)?", rf"\g<0>/{copy}", link, count=1),
        "feed": feed and f"{feed} {copy}",
    }


def make_larger(source: Path, out: Path, times: int = 10) -> None:
    out.mkdir(parents=True)
    files = sorted(source.iterdir(), key=lambda file: -file.stat().st_size)
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(multiply, out, times), files))


if __name__ == "__main__":
    make_larger(*map(Path, sys.argv[1:]))
