"""Sentences from the corpus, cut into their pieces."""

import re
from collections.abc import Iterator
from itertools import chain

from sentencepiece import SentencePieceProcessor

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.figures import counted, shortened
from newsmill.sql.report.page import Block, Paragraph, Token, Tokens
from newsmill.sql.report.sections.languages import MOST_LANGUAGES
from newsmill.transforms.corpus.comparison import Candidate
from newsmill.transforms.corpus.documents import sample_documents

# In bytes, which say about as much in any script.
_SHORTEST, _LONGEST = 60, 200
_DRAWN = 1_000
_BETWEEN_SENTENCES = re.compile(r"\n|(?<=[。！？])(?![」』）])|(?<=[^\W\d]{4}[.!?]) ")


def examples(corpus: Corpus) -> Iterator[Block]:
    yield Paragraph(
        "Sentences from the corpus, held-out ones where there are any. ▁ stands for a space, and "
        "a byte or an unknown piece is underlined."
    )
    models = {corpus.adopted.name: corpus.model}
    models |= {each.name: corpus.load_model(each.model) for each in _other_recipes(corpus)}
    for lang, feed, text in _documents(corpus):
        line = sentence(text)
        for name, model in models.items():
            tokens = _tokens(model, line)
            size = f"{counted(len(line), 'character')}, {counted(len(tokens), 'token')}"
            label = [lang, shortened(feed or ""), name if len(models) > 1 else "", size]
            yield Tokens(" · ".join(filter(None, label)), tokens, lang)


def sentence(text: str) -> str:
    """The first sentence, or else line, of a good length to show; failing both, the opening."""
    parts = [part.strip() for part in _BETWEEN_SENTENCES.split(text)]
    fitting = [part for part in parts if _SHORTEST <= len(part.encode()) <= _LONGEST]
    whole = (part for part in fitting if part[-1] in ".!?。！？" and not part.endswith(".."))
    return next(chain(whole, fitting), text.encode()[:_LONGEST].decode(errors="ignore"))


def _other_recipes(corpus: Corpus) -> list[Candidate]:
    """Of each, the candidate that is nearest in size to the adopted one."""
    adopted = corpus.adopted
    nearest_last = sorted(
        corpus.comparison.candidates, key=lambda each: -abs(each.vocab_size - adopted.vocab_size)
    )
    return list({e.recipe: e for e in nearest_last if e.recipe != adopted.recipe}.values())


def _documents(corpus: Corpus) -> list[tuple[str, str | None, str]]:
    found = []
    for lang in corpus.languages[:MOST_LANGUAGES]:
        own = [shard for shard in corpus.manifest.shards if shard.lang == lang]
        split = min((shard.split for shard in own), key=("val", "train", "test").index)
        shards = [shard for shard in own if shard.split == split]
        corpus.db.register("drawn", sample_documents(corpus.root, shards, 1, _DRAWN))
        found += corpus.query("examples")
    return found


def _tokens(model: SentencePieceProcessor, text: str) -> list[Token]:
    return [
        Token(model.IdToPiece(each), model.IsByte(each) or model.IsUnknown(each), f"id {each}")
        for each in model.Encode(text)
    ]
