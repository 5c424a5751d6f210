"""How well benchmarks' items are found.

python benchmarks/contamination.py CORPUS NTREX_FOLDER [ITEMS_FILE]

All lines of NTREX are the items. Each of 120 bytes or more is changed and planted into a random
document of its language. Then the documents are searched as they are. ITEMS_FILE gets 100,000
items, each spliced from three sentences of the corpus, for timing a run with `run_cost.py`.
"""

import random
import re
import sys
from glob import glob
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from newsmill.transforms.stages.benchmarks.search import ItemIndex, are_long_enough

FILES = {"en": "src.eng", "de": "ref.deu", "fr": "ref.fra", "ja": "ref.jpn"}
WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
chance = random.Random(0)


def changed(sentence: str, lang: str, edits: int) -> str:
    """In another case or width, with other punctuation, and with words swapped, cut or added."""
    words = re.findall(".{1,2}" if lang == "ja" else r"\S+\s*", sentence)
    for at in chance.sample(range(len(words)), edits):
        new = chance.choice(
            ["また", "一部", "その"] if lang == "ja" else ["also ", "new ", "several "]
        )
        words[at] = chance.choice([new, "", new + words[at]])
    text = re.sub(r"[^\w\s]", lambda _: chance.choice(["", " - ", "、"]), "".join(words))
    return chance.choice([text.upper(), text.lower(), text.translate(WIDE)])


def planted(sentence: str, text: str) -> str:
    at = chance.randrange(len(text) + 1)
    return f"{text[:at]} {sentence} {text[at:]}"


def column(texts: list[str]) -> pa.Array:
    return pa.array(texts, pa.large_string())


def main(corpus: str, ntrex: str, items_file: str = "") -> None:
    lines = {
        lang: Path(ntrex, f"newstest2019-{name}.txt").read_text().splitlines()
        for lang, name in FILES.items()
    }
    items = column([line for own in lines.values() for line in own])
    items = items.filter(are_long_enough(items))
    index, everything = ItemIndex.of(items), list[str]()
    for lang, own in lines.items():
        paths = sorted(glob(f"{corpus}/documents/train/{lang}/*.parquet"))
        texts = pq.read_table(paths, columns=["text"], partitioning=None)["text"].to_pylist()
        everything += texts
        long = [line for line in own if len(line.encode()) >= 120]
        shares = []
        for edits in range(5):
            hosts = [planted(changed(line, lang, edits), chance.choice(texts)) for line in long]
            shares.append(f"{(index.find(column(hosts)).items >= 0).mean():.2%}")
        taken = int((index.find(column(texts)).items >= 0).sum())
        print(f"{lang}: of {len(long):,} with 0 to 4 edits, {', '.join(shares)} found;", end=" ")
        print(f"{taken} of {len(texts):,} other documents")
    if items_file:
        sentences = [x for text in everything for x in re.split(r"(?<=[.。])\s*|\n", text)]
        chosen = chance.sample([x for x in sentences if len(x.encode()) >= 120], 100_000)
        Path(items_file).write_text(
            "".join(f"{spliced(chosen, at)}\n" for at in range(len(chosen)))
        )


def spliced(sentences: list[str], at: int) -> str:
    """Thirds of three sentences: as like news as can be, and yet in no article."""
    thirds = [sentences[at - step] for step in range(3)]
    return " ".join(x[len(x) * n // 3 : len(x) * (n + 1) // 3] for n, x in enumerate(thirds))


if __name__ == "__main__":
    main(*sys.argv[1:])
