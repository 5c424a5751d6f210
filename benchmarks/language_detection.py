"""How often the detected language is the one that a row is labelled with, and how often the
text overrules that label, or a wrong one.

python benchmarks/language_detection.py ARTICLES [--every N] [--misses]
"""

import argparse
import os
import time
from collections import Counter
from itertools import islice

import pyarrow as pa

from newsmill.transforms.base.columns.texts import TEXT
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.discover import discover
from newsmill.transforms.stages.reading.units import chunks, parse, read_plan
from newsmill.transforms.text import TEXT_FIELDS
from newsmill.transforms.text.articles import clean_article
from newsmill.transforms.text.language_detection import are_plainly_in, checked_label, detect
from newsmill.transforms.text.languages import language


def filed(text: str, label: str) -> str:
    return label if are_plainly_in(pa.array([text], TEXT), label)[0] else checked_label(text, label)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles")
    parser.add_argument("--every", type=int, default=1, help="take each Nth row")
    parser.add_argument("--misses", action="store_true", help="print each row that disagrees")
    options = parser.parse_args()
    settings = SourceSettings()
    seen, agreed, seconds = Counter[str](), Counter[str](), 0.0
    overruled, corrected = Counter[str](), Counter[str]()
    with read_plan(discover([options.articles], os.devnull, settings), settings, {}) as plan:
        found = (chunk for unit in plan.units for chunk in chunks(unit, settings))
        rows = (row for chunk in found for row in parse(chunk, {}))
        for row in islice(rows, 0, None, options.every):
            start = time.process_time()
            text = clean_article(*(row.fields.get(name, "") for name in TEXT_FIELDS))
            detected, label = detect(text), language(row.fields.get("lang", ""))
            seconds += time.process_time() - start
            if text:
                seen.update([label, "all"])
                agreed.update([label, "all"] if detected == label else [])
                overruled.update([label, "all"] if filed(text, label) != label else [])
                wrong = "de" if label == "en" else "en"
                corrected.update([label, "all"] if filed(text, wrong) == label else [])
                if options.misses and detected != label:
                    print(label, detected, repr(text[:100]))
    for label, count in sorted(seen.items()):
        shares = {"agree": agreed, "overruled": overruled, "wrong label corrected": corrected}
        figures = ", ".join(f"{name} {each[label] / count:.2%}" for name, each in shares.items())
        print(f"{label:4} of {count:,}: {figures}")
    print(f"{1e6 * seconds / seen['all']:.0f} µs of CPU an article, with cleaning")


if __name__ == "__main__":
    main()
