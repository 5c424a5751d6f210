"""A stand-in for a full-size store of crawled articles, made from real ones.

python benchmarks/stand_in.py OUT ROWS ARTICLES...

OUT/articles gets files of 20,000 rows, and OUT/night 10,000 later ones. 8,000,000 rows are 26 GB.

Each file draws real articles in the languages and lengths of `MIX`, and swaps their words for
others that are about as frequent. Markup, addresses, function words and what a feed repeats stay,
so feeds keep their furniture. The rarest words give way to coined ones from a long tail, so the
vocabulary grows by Heaps' law. Some rows come again under another link, half of them less a word.
"""

import json
import multiprocessing
import re
import sys
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa

from newsmill.transforms.text import TEXT_FIELDS

# Each language's share of the rows, and its characters an article.
MIX = {"en": (0.514, 4300), "de": (0.247, 3000), "fr": (0.130, 2400), "ja": (0.109, 540)}
ROWS_A_FILE, ROWS_A_NIGHT = 20_000, 10_000

_COPIED_SHARE = 0.04
_MOST_OF_A_LENGTH = 16_000
_FUNCTION_WORDS = 60
# Three words in a row are furniture if so many of a feed's articles have them, and this share.
_LEAST_REPEATS, _LEAST_SHARE = 5, 0.01
# The vocabulary grows with the text to this power.
_HEAPS = 0.6
_STAYS = r"<[^<>]*+>|&lt;.{1,2000}?&gt;|&#?\w+;|https?://\S+|[\w.]++@\S+|［＃[^］]*+］|【[^】]*+】"
_WORD = r"[A-Za-zÀ-ÖØ-öø-ÿ]{3,}+|[一-鿿]++|[ァ-ヶー]{2,}+"
# Splitting by it leaves the words at every third place.
_SPLIT = re.compile(f"({_STAYS})|({_WORD})")
_BETWEEN_FIELDS = "\0"


def articles(file: Path) -> Iterator[dict]:
    with pa.input_stream(file) as stream:
        yield from map(json.loads, filter(None, stream.read().split(b"\n")))


def _length(article: dict) -> int:
    return sum(len(article.get(name) or "") for name in TEXT_FIELDS)


class Pool:
    """One language's real articles, each as the numbers of its `pieces` of JSON, words first."""

    def __init__(self, lang: str, found: list[dict]) -> None:
        self.lang, (self.share, wanted) = lang, MIX[lang]
        random, lengths = np.random.default_rng(0), np.array(list(map(_length, found)))
        kinds = (lengths < wanted / 4, (lengths >= wanted / 4) & (lengths < wanted * 10))
        short, long = (random.permutation(np.flatnonzero(k))[:_MOST_OF_A_LENGTH] for k in kinds)
        low, high = lengths[short].mean(), lengths[long].mean()
        self.long_share, self.n_short = min(1, (wanted - low) / (high - low)), len(short)
        self.articles = [found[each] for each in (*short, *long)]

        numbers: dict[str, int] = defaultdict(lambda: len(numbers))
        words = [
            np.array([numbers[w] for w in self._parts(a)[2::3] if w], int) for a in self.articles
        ]
        self.words = list(numbers)
        counts = np.bincount(np.concatenate(words))
        ranked = np.argsort(-counts, kind="stable")
        may_swap = np.ones(len(counts), bool)
        may_swap[ranked[:_FUNCTION_WORDS]] = False
        self.rings, self.rare = self._rings(ranked[_FUNCTION_WORDS:], counts)
        # Words have letters alone, and a mark keeps what lies between them apart from them.
        self.rows = [
            np.array(
                [numbers[each] for each in self._pieces(article, may_swap[own] & ~fixed)], "i4"
            )
            for article, own, fixed in zip(
                self.articles, words, self._furniture(words), strict=True
            )
        ]
        self.pieces = pa.array([each.removeprefix("|") for each in numbers], pa.large_string())

    @staticmethod
    def _parts(article: dict) -> list:
        fields = ((article.get(name) or "").replace(_BETWEEN_FIELDS, "") for name in TEXT_FIELDS)
        return _SPLIT.split(f" {_BETWEEN_FIELDS}".join(fields))

    def _pieces(self, article: dict, swapped: np.ndarray) -> list[str]:
        parts, swaps = self._parts(article), iter(swapped.tolist())
        parts[2::3] = (w and (f"\ue000{w}\ue000" if next(swaps) else w) for w in parts[2::3])
        fields = "".join(filter(None, parts)).split(f" {_BETWEEN_FIELDS}")
        spelled = json.dumps(dict(zip(TEXT_FIELDS, fields, strict=True)), ensure_ascii=False)
        pieces = f"{spelled[1:]}\n".split("\ue000")
        pieces[::2] = (f"|{each}" for each in pieces[::2])
        return pieces

    def _furniture(self, words: list[np.ndarray]) -> list[np.ndarray]:
        """For each article, which of its words its feed repeats."""
        by_feed, fixed = defaultdict(list), [np.zeros(len(each), bool) for each in words]
        for row, article in enumerate(self.articles):
            by_feed[article.get("feed")].append(row)
        for rows in by_feed.values():
            runs = [words[r][:-2] << 42 | words[r][1:-1] << 21 | words[r][2:] for r in rows]
            seen, counts = np.unique(np.concatenate([*map(np.unique, runs)]), return_counts=True)
            repeats = counts >= max(_LEAST_REPEATS, _LEAST_SHARE * len(rows))
            for row, own in zip(rows, runs, strict=True):
                starts = np.flatnonzero(repeats[seen.searchsorted(own)])
                fixed[row][starts[:, None] + np.arange(3)] = True
        return fixed

    def _rings(self, ranked: np.ndarray, counts: np.ndarray) -> tuple[list, list]:
        """Groups of words that may stand for each other, and groups of those that occur once."""
        rings, rare = defaultdict(list), defaultdict(list)
        for rank, number in enumerate(ranked.tolist(), 64):
            word = self.words[number]
            kind = bisect("ァ一", word[0]), word.istitle(), word.isupper()
            if counts[number] == 1:
                rare[kind].append(number)
            else:
                rings[kind, rank.bit_length()].append(number)
        return list(map(np.array, rings.values())), list(map(np.array, rare.values()))

    def _coined(self, rare: np.ndarray, random: np.random.Generator) -> list[str]:
        """Words from a Pareto tail: a rank stands for the head of a word and another's end."""
        count = len(rare)
        ranks = (count * random.pareto(1 / _HEAPS - 1, count)).clip(max=2**60).astype(int)
        heads, ends = rare[ranks % count].tolist(), rare[(ranks + ranks // count) % count].tolist()
        pairs = ((self.words[head], self.words[end]) for head, end in zip(heads, ends, strict=True))
        return [head[: len(head) // 2] + end[len(end) // 2 :] for head, end in pairs]

    def lines(self, file: int, rows: int) -> pa.Buffer:
        """This language's share of a file with so many rows."""
        random, count = np.random.default_rng([file, *self.lang.encode()]), round(rows * self.share)
        swaps, added = np.arange(len(self.pieces), dtype="i4"), []
        for ring in self.rings:
            swaps[ring] = random.permutation(ring)
        for rare in self.rare:
            swaps[rare] = len(self.pieces) + len(added) + np.arange(len(rare))
            added += self._coined(rare, random)
        n_copies = round(count * _COPIED_SHARE)
        n_long = round((count - n_copies) * self.long_share)
        long = self.n_short + random.permutation(len(self.articles) - self.n_short)[:n_long]
        drawn = random.permutation([*long, *random.permutation(self.n_short)][: count - n_copies])
        drawn = [*drawn, *random.choice(drawn, n_copies, replace=False)]
        numbers = np.concatenate([part for row in drawn for part in ([0], self.rows[row])])
        numbers = swaps[numbers]
        starts = np.cumsum([0, *(1 + len(self.rows[row]) for row in drawn[:-1])])
        numbers[starts] = len(self.pieces) + len(added) + np.arange(len(drawn))
        added += (
            self._labels(file, at, row, at >= count - n_copies) for at, row in enumerate(drawn)
        )
        # Every other copy loses a word, and so is a near duplicate.
        near = [
            at
            for at in range(len(drawn) - n_copies, len(drawn), 2)
            if len(self.rows[drawn[at]]) > 1
        ]
        numbers = np.delete(numbers, starts[near] + 2)
        taken = pa.concat_arrays([self.pieces, pa.array(added, pa.large_string())]).take(numbers)
        return taken.buffers()[2][: np.frombuffer(taken.buffers()[1], np.int64)[len(taken)]]

    def _labels(self, file: int, place: int, row: int, is_copy: bool) -> str:
        link, feed = map(self.articles[row].get, ("link", "feed"))
        folder = f"/{file}-again" if is_copy else f"/{file}"
        labels = {
            "id": f"{self.lang}-{file}-{place}",
            "link": link and re.sub(r"^(?:\w+://[^/?#]*)?", rf"\g<0>{folder}", link, count=1),
            "lang": self.lang,
            "feed": feed,
            "published": str(datetime(2020, 1, 1) + timedelta(days=2 * file, seconds=15 * place)),
        }
        return f"{json.dumps(labels)[:-1]}, "


_pools: list[Pool] = []


def _write(path: Path, file: int, rows: int) -> None:
    with path.open("wb") as out:
        for pool in _pools:
            out.write(pa.Codec("zstd", 1).compress(pool.lines(file, rows)))


def make_stand_in(out: Path, rows: int, sources: list[Path]) -> None:
    by_language = defaultdict(list)
    for file in sorted(file for source in sources for file in source.iterdir()):
        for article in articles(file):
            if "\ue000" not in "".join(article.get(name) or "" for name in TEXT_FIELDS):
                by_language[article.get("lang")].append(article)
    _pools[:] = (Pool(lang, by_language[lang]) for lang in MIX)
    del by_language
    count = rows // ROWS_A_FILE
    files = [(out / f"articles/{n:04}.jsonl.zst", n, ROWS_A_FILE) for n in range(count)]
    for name in ("articles", "night"):
        (out / name).mkdir(parents=True)
    with multiprocessing.get_context("fork").Pool() as workers:
        workers.starmap(_write, [(out / "night/new.jsonl.zst", count, ROWS_A_NIGHT), *files], 1)


if __name__ == "__main__":
    make_stand_in(Path(sys.argv[1]), int(sys.argv[2]), list(map(Path, sys.argv[3:])))
