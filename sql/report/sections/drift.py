"""How well the tokenizer fits the text that came after it."""

from collections.abc import Iterator

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.figures import MISSING, change, counted, ratio, share
from newsmill.sql.report.page import Block, Note, Paragraph, Table

_RECENT_RUNS = 7


def drift(corpus: Corpus) -> Iterator[Block]:
    chosen_in = corpus.tokenizer_run.run
    later = [r for r in corpus.manifest.runs if r.run > chosen_in and r.kind == "add" and r.fit]
    if not later:
        return
    yield Paragraph(
        f"Text was added in {counted(len(later), 'run')} after run {chosen_in} chose the "
        "tokenizer. Fewer characters a token, or more byte fallback, mean that it fits the new "
        "text less well than the evaluation set."
    )
    periods = {f"all {len(later)} runs": later} if len(later) > 1 else {}
    if len(later) > _RECENT_RUNS:
        periods[f"the last {_RECENT_RUNS} runs"] = later[-_RECENT_RUNS:]
    periods[f"run {later[-1].run}, {later[-1].finished:%Y-%m-%d}"] = later[-1:]
    measures = corpus.measures(corpus.adopted.name)
    rows: list[list[str]] = []
    marked = []
    for lang in corpus.languages:
        if base := measures.get(lang):
            marked.append(len(rows))
            fit = ratio(base.chars, base.tokens), MISSING, share(base.byte_tokens, base.tokens, 2)
            rows.append([lang, "evaluation set", f"{base.articles:,}", *fit])
        for name, runs in periods.items():
            fits = [run.fit[lang] for run in runs if lang in run.fit]
            if tokens := sum(each.tokens for each in fits):
                chars = sum(each.chars for each in fits)
                rows.append(
                    [
                        lang,
                        name,
                        f"{sum(each.documents for each in fits):,}",
                        ratio(chars, tokens),
                        change(chars / tokens, base.chars_per_token if base else 0),
                        share(sum(each.byte_tokens for each in fits), tokens, 2),
                    ]
                )
    header = ["language", "text", "documents", "characters a token", "change", "byte fallback"]
    yield Table(header, rows, label_columns=2, marked=marked)
    yield Note("A few dozen documents can differ by several percent by chance alone.")
