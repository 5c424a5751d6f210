"""How often the detector agrees with a row's label, overrules it, and corrects a wrong one.

python benchmarks/language_detection.py ARTICLES [--every N] [--misses]
"""

import argparse
import os
from collections import defaultdict
from itertools import islice

import pyarrow as pa

from newsmill.transforms.base.columns.texts import TEXT, are_filled
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.cleaning.languages import with_languages
from newsmill.transforms.stages.reading.discover import discover
from newsmill.transforms.stages.reading.units import chunks, parse, read_plan
from newsmill.transforms.text import TEXT_FIELDS
from newsmill.transforms.text.articles import clean_articles
from newsmill.transforms.text.languages import UNDETERMINED, language


def texts_by_label(articles: str, every: int) -> dict[str, pa.Array]:
    settings, by_label = SourceSettings(), defaultdict(list)
    with read_plan(discover([articles], os.devnull, settings), settings, {}) as plan:
        found = (chunk for unit in plan.units for chunk in chunks(unit, settings))
        for row in islice((row for chunk in found for row in parse(chunk, {})), 0, None, every):
            by_label[language(row.fields.get("lang", ""))].append(row.fields)
    cleaned = {}
    for label, rows in sorted(by_label.items()):
        fields = (pa.array([row.get(name, "") for row in rows], TEXT) for name in TEXT_FIELDS)
        texts = clean_articles(*fields).text
        cleaned[label] = texts.filter(are_filled(texts))
    return cleaned


def filed(texts: pa.Array, label: str) -> list[str]:
    """The languages under which a run files texts that have this label."""
    records = pa.table({"lang": pa.array([label] * len(texts), TEXT)})
    return list(with_languages(records, texts, SourceSettings())["lang"].to_pylist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles")
    parser.add_argument("--every", type=int, default=1, help="take each Nth row")
    parser.add_argument("--misses", action="store_true", help="print each overruled row")
    options = parser.parse_args()
    for label, texts in texts_by_label(options.articles, options.every).items():
        given = {"none": UNDETERMINED, "own": label, "wrong": "de" if label == "en" else "en"}
        found = {name: filed(texts, each) for name, each in given.items()}
        shares = (f"{name} {langs.count(label) / len(texts):.2%}" for name, langs in found.items())
        print(f"{label:4} of {len(texts):,}, filed as such with the label: {', '.join(shares)}")
        for lang, text in zip(found["own"], texts.to_pylist(), strict=True):
            if options.misses and lang != label:
                print("    ", lang, repr(text[:100]))


if __name__ == "__main__":
    main()
