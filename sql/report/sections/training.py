"""How the tokenizer was trained, and what its alphabet covers."""

import json
from collections.abc import Iterator

import pyarrow.compute as pc

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.figures import duration, share
from newsmill.sql.report.page import Block, Code, Headlines, Note, Table


def training(corpus: Corpus) -> Iterator[Block]:
    if not corpus.was_trained:
        return
    run, fallbacks = corpus.tokenizer_run, corpus.piece_use.fallbacks
    is_character = pc.utf8_length(corpus.vocab["piece"]).to_numpy() == 1
    chars = corpus.chars.total()
    yield Headlines(
        {
            "training time": duration(run.seconds.get("train")),
            "characters in the alphabet": f"{(is_character & corpus.is_ordinary).sum():,}",
            "coverage of the corpus": share(chars - sum(fallbacks.values()), chars, 3),
        }
    )
    rows = [
        [
            lang,
            f"{corpus.chars[lang]:,}",
            f"{fallbacks[lang]:,}",
            share(corpus.chars[lang] - fallbacks[lang], corpus.chars[lang], 3),
        ]
        for lang in corpus.languages
    ]
    yield Table(["language", "characters", "outside the alphabet", "coverage"], rows)
    yield Note(
        "A character outside the alphabet is not lost: it takes a token for each of its bytes."
    )
    settings = [
        [Code(f"tokenizer.{name}"), json.dumps(value, ensure_ascii=False)]
        for name, value in run.settings["tokenizer"].items()
    ]
    yield Table(["setting", "value"], settings, label_columns=2)
    stages = ", ".join(f"{stage} {duration(seconds)}" for stage, seconds in run.seconds.items())
    yield Note(f"The stages of run {run.run} took: {stages}.")
