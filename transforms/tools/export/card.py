"""An export's README, whose front matter tells Hugging Face `datasets` which files are which."""

import json
from collections import Counter, defaultdict

from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.tools.export.subset import Subset

# Hugging Face's training scripts look for this name.
_SPLIT_NAMES = {"val": "validation"}

_CARD = """\
---
{front_matter}
---
# Feed articles

Cleaned and deduplicated feed articles, in a random order: version {version} of a newsmill corpus,
published on {published:%Y-%m-%d}. The texts belong to their publishers, and this card grants no
licence to them.{selection}

| split | language | documents | characters | tokens |
| --- | --- | --: | --: | --: |
{rows}

| column | holds |
| --- | --- |
| `text` | the cleaned article, title included |
| `doc_id` | newsmill's stable id |
| `id`, `link`, `lang`, `feed`, `title` | the article's labels |
| `published` | the time in UTC, where known |
| `n_chars`, `n_tokens` | the length of `text`; tokens are those of `tokenizer.model`, without EOS |

The sections below describe the whole corpus.
{sections}"""

SELECTION = """
## This export

The files beside this card are a selection from that corpus. `export.json` has their counts.
"""


def dataset_card(manifest: Manifest, subsets: list[Subset], is_selection: bool, card: str) -> str:
    """The README of a Parquet export. Subsets by language add a configuration for each.

    The default configuration has all of them. It ends with the sections of the corpus's `card`.
    """
    configs = {"default": subsets} | {
        subset.lang: [each for each in subsets if each.lang == subset.lang]
        for subset in subsets
        if subset.lang
    }
    counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for each in (each for subset in subsets for each in subset.chosen):
        key = _SPLIT_NAMES.get(each.shard.split, each.shard.split), each.shard.lang
        counts[key].update(documents=each.n_documents, chars=each.n_chars, tokens=each.n_tokens)
    # JSON is YAML, and its quotes keep Norwegian's `no` from being read as false.
    front_matter = [
        f"language: {json.dumps(sorted({lang for _, lang in counts}))}",
        'task_categories: ["text-generation"]',
        "configs:",
        *(f"- {json.dumps(_config(name, own))}" for name, own in configs.items()),
    ]
    return _CARD.format(
        front_matter="\n".join(front_matter),
        sections="".join(card.partition("\n## ")[1:]),
        version=manifest.version,
        selection=" They are a selection, which `export.json` describes." * is_selection,
        published=manifest.runs[-1].finished,
        rows="\n".join(
            f"| {split} | {lang} | {n['documents']:,} | {n['chars']:,} | {n['tokens']:,} |"
            for (split, lang), n in counts.items()
        ),
    )


def _config(name: str, subsets: list[Subset]) -> dict[str, object]:
    files = [
        {
            "split": _SPLIT_NAMES.get(split, split),
            "path": [f"{subset.stem}-*.parquet" for subset in subsets if subset.split == split],
        }
        for split in dict.fromkeys(subset.split for subset in subsets)
    ]
    return {"config_name": name, "data_files": files}
