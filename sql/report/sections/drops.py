"""Some drops of each kind with their evidence, the benchmarks, and the removals."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from newsmill.sql.effects import BENCHMARK_HEADER, benchmark_rows
from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.facts.keepers import find_keepers
from newsmill.sql.report.figures import counted, shortened
from newsmill.sql.report.page import Block, Code, Excerpt, Heading, Note, Table
from newsmill.sql.report.sections.documents import known_as
from newsmill.transforms.corpus.reasons import label, why

Row = dict[str, Any]


def drops(corpus: Corpus) -> Iterator[Block]:
    rows: list[Row] = [row for (row,) in corpus.query("drop_examples")]
    kept = find_keepers(corpus.tallies, {row["duplicate_of"] for row in rows} - {None})
    for kind, group in groupby(rows, lambda row: label(row["reason"], row["detail"])):
        examples = list(group)
        yield Heading(f"{kind}: {why(examples[0]['reason'])}")
        for row in examples:
            caption = " · ".join(filter(None, [shortened(row["lang"] or "", 16), known_as(row)]))
            yield Excerpt(caption, "\n".join(_evidence(row, kept.get(row["duplicate_of"]))))
    if rows:
        yield Note([Code("newsmill explain DIR LINK"), " says more about any article."])
    yield from _benchmarks(corpus)
    yield from _removals(corpus)


def _evidence(drop: Row, kept: Row | None) -> Iterator[str]:
    found = drop["evidence"] or drop["detail"]
    if found or not kept:
        yield shortened(found or why(drop["reason"]), 500)
    if kept:
        yield f"Kept instead: {known_as(kept)}"
        yield from filter(None, [shortened(kept["title"] or "", 200)])


def _benchmarks(corpus: Corpus) -> Iterator[Block]:
    if rows := benchmark_rows(corpus.tallies):
        yield Heading(f"{counted(len(rows), 'benchmark')} kept out of train")
        yield Table(BENCHMARK_HEADER, rows)


def _removals(corpus: Corpus) -> Iterator[Block]:
    if removals := corpus.manifest.removals:
        yield Heading(f"removed: {counted(len(removals), 'removal')} in force")
        rows = [
            [
                f"{each.number}, {each.time:%Y-%m-%d}" + ", purged" * each.purged,
                shortened(each.reason, 200),
                [Code(shortened(each.where, 300))] if each.where else "",
                f"{each.n_documents:,}",
                f"{each.n_tokens:,}",
            ]
            for each in removals
        ]
        yield Table(["removal", "reason", "condition", "documents", "tokens"], rows, 3)
