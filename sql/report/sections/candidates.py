"""The candidates side by side."""

from collections.abc import Iterator

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.figures import MISSING, change, duration, ratio, share
from newsmill.sql.report.page import Bar, BarChart, Block, Code, Note, Table
from newsmill.sql.report.sections.languages import MOST_LANGUAGES
from newsmill.transforms.corpus.comparison import Measure


def candidates(corpus: Corpus) -> Iterator[Block]:
    yield _totals(corpus)
    yield Note(
        [
            f"The embedding is pieces × a model width of {corpus.model_width:,}, and twice that if "
            "the output layer has weights of its own. For another width, run ",
            Code("newsmill report DIR --model-width N"),
            ".",
        ]
    )
    by_name = {each.name: corpus.measures(each.name) for each in corpus.comparison.candidates}
    languages = list(by_name[corpus.adopted.name])
    measures = [own[lang] for lang in languages for own in by_name.values()]
    if not measures:
        return
    bars = [
        Bar(
            f"{each.lang}, {each.candidate}",
            [each.chars_per_token],
            ratio(each.chars, each.tokens),
            faint=each.candidate != corpus.adopted.name,
        )
        for each in measures[: MOST_LANGUAGES * len(by_name)]
    ]
    yield BarChart("Characters a token on the evaluation set (more is better)", bars)
    yield from _by_language(corpus, measures)


def _totals(corpus: Corpus) -> Table:
    all_candidates, estimate = corpus.comparison.candidates, corpus.estimate
    header = ["candidate", "pieces", "embedding parameters", "estimated corpus tokens"]
    rows = []
    for each in all_candidates:
        sizes = each.vocab_size, each.vocab_size * corpus.model_width, estimate.total(each.name)
        rows.append([each.name, *(f"{n:,}" if n else MISSING for n in sizes)])
        if corpus.was_trained:
            against = change(estimate.total(each.name), estimate.total(corpus.adopted.name))
            rows[-1] += ["adopted" if each is corpus.adopted else against]
            rows[-1] += [duration(each.train_seconds)]
    if corpus.was_trained:
        header += ["against the adopted", "training time"]
    return Table(header, rows, marked=[all_candidates.index(corpus.adopted)])


def _by_language(corpus: Corpus, measures: list[Measure]) -> Iterator[Block]:
    header = ["language", "candidate", "characters a token", "byte fallback", "estimated tokens"]
    rows = [
        [
            each.lang,
            each.candidate,
            ratio(each.chars, each.tokens),
            share(each.byte_tokens, each.tokens, 2),
            f"{corpus.estimate.by_candidate[each.candidate].get(each.lang, 0):,.0f}",
        ]
        for each in measures
    ]
    note = "Byte fallback is the share of tokens that are one byte of a character with no piece."
    if any(each.straddling_tokens is not None for each in measures):
        header.append("straddling")
        for row, each in zip(rows, measures, strict=True):
            count = each.straddling_tokens
            row.append(MISSING if count is None else share(count, each.tokens))
        note += (
            " A token straddles when it holds a boundary between Japanese words and one of its "
            "ends is not on one, as 境の does in 国|境の."
        )
    adopted = [i for i, each in enumerate(measures) if each.candidate == corpus.adopted.name]
    yield Table(header, rows, label_columns=2, marked=adopted if len(adopted) < len(rows) else [])
    yield Note(note)
