"""The articles on which the tokenizers were trained and measured."""

from collections.abc import Iterator

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.figures import rounded, share
from newsmill.sql.report.page import Block, Paragraph, Table
from newsmill.sql.report.sections.languages import mix_chart


def sample(corpus: Corpus) -> Iterator[Block]:
    if corpus.was_trained:
        yield Paragraph(
            "The candidates learned from train articles, up to a budget of characters for each "
            "language, and were measured on the evaluation set. The budgets shape the "
            "tokenizer only: the corpus keeps its own mix."
        )
    else:
        yield Paragraph("Nothing was trained, so there is only the evaluation set.")
    mixes = {
        purpose: {lang: chars for lang, (_, chars) in corpus.sample[purpose].items()}
        for purpose in ("training", "evaluation")
        if corpus.sample[purpose]
    }
    # A rebuild can have left out a language that was sampled.
    languages = corpus.languages + sorted(set().union(*mixes.values()) - set(corpus.languages))
    title = "Characters by language, in the sample and in the corpus"
    yield from mix_chart(title, mixes | {"corpus": corpus.chars}, languages)
    for purpose in mixes:
        yield _table(corpus, purpose, languages)


def _table(corpus: Corpus, purpose: str, languages: list[str]) -> Table:
    counts = [
        (*corpus.sample[purpose].get(lang, (0, 0)), corpus.chars[lang], corpus.budget(lang))
        for lang in languages
    ]
    totals = [sum(column) for column in zip(*counts, strict=True)]
    header = [purpose, "articles", "characters", "share", "share in the corpus"]
    header += ["budget", "budget used"] if purpose == "training" else []
    rows = []
    for name, count in zip([*languages, "all"], [*counts, totals], strict=True):
        articles, chars, in_corpus, budget = count
        shares = share(chars, totals[1]), share(in_corpus, totals[2])
        used = rounded(budget), share(chars, budget, 0)
        rows.append([name, f"{articles:,}", f"{chars:,}", *shares, *used][: len(header)])
    return Table(header, rows, marked=[len(languages)])
