"""Random documents, whole, as a model would get them."""

from collections.abc import Iterator
from typing import Any

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.figures import counted, shortened
from newsmill.sql.report.page import Block, Excerpt, Paragraph
from newsmill.sql.report.sections.languages import main_languages
from newsmill.transforms.corpus.documents import sample_documents

_A_LANGUAGE = 3
_MOST_CHARACTERS = 20_000


def documents(corpus: Corpus) -> Iterator[Block]:
    yield Paragraph("Drawn evenly from each language's documents, and shown whole.")
    for lang in main_languages(corpus):
        shards = [shard for shard in corpus.manifest.shards if shard.lang == lang]
        for row in sample_documents(corpus.root, shards, _A_LANGUAGE, 1).to_pylist():
            text = row["text"]
            if (rest := len(text) - _MOST_CHARACTERS) > 0:
                text = f"{text[:_MOST_CHARACTERS]}\n[and {counted(rest, 'character')} more]"
            facts = [counted(row["n_tokens"], "token"), "cut off" if row.get("is_cut") else ""]
            yield Excerpt(" · ".join(filter(None, [lang, *facts, known_as(row)])), text, lang)


def known_as(row: dict[str, Any]) -> str:
    """What `newsmill explain` finds an article by."""
    name = row["link"] or row["doc_id"]
    return str(name if shortened(name, 200) == name else row["doc_id"])
