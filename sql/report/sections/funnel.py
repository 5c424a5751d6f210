"""From rows read to documents kept, and what cleaning saved."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from newsmill.sql.effects import drops_since, edits_since
from newsmill.sql.report.facts.cleaning_cost import KINDS, cleaning_cost
from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.figures import counted, rounded, share, shortened
from newsmill.sql.report.page import Bar, BarChart, Block, Code, Heading, Note, Paragraph, Table
from newsmill.sql.report.sections.languages import MOST_LANGUAGES, names, spread
from newsmill.transforms.corpus.reasons import why


def funnel(corpus: Corpus) -> Iterator[Block]:
    runs = corpus.manifest.runs_since_built()
    first = runs[0].run
    read = sum(run.rows_in - run.already_seen - run.held_back for run in runs)
    kept = corpus.documents.total()
    drops: dict[str, Counter[str]] = defaultdict(Counter)
    kinds = drops_since(corpus.tallies, first)
    for kind, counts in kinds.items():
        for lang, count in counts.items():
            drops[kind.label][shortened(lang or "(none)", 16)] += count
    drops = dict(sorted(drops.items(), key=lambda item: (-item[1].total(), item[0])))

    yield Paragraph(f"{counted(read, 'row')} read, {kept:,} kept ({share(kept, read)}).")
    totals = {"read": read} | {f"− {k}": n.total() for k, n in drops.items()} | {"kept": kept}
    bars = [
        Bar(step, [count], share(count, read), faint=step.startswith("−"))
        for step, count in totals.items()
    ]
    yield BarChart("Rows, and the reasons for dropping them", bars)
    yield _by_language(corpus, drops)
    if kinds:
        yield Note(" ".join(f"{kind.label}: {why(kind.reason)}." for kind in kinds))
    if len(corpus.manifest.runs) > 1:
        yield Note(
            f"Counted over {counted(len(runs), 'run')}, from run {first} on. A row counts once, in "
            f"the run that took it in; the last run passed over {runs[-1].already_seen:,} as "
            f"already seen and held back {runs[-1].held_back:,}."
        )
    yield from _cleaning(corpus)
    yield from _rules(corpus, first)


def _by_language(corpus: Corpus, drops: dict[str, Counter[str]]) -> Table:
    read = sum(drops.values(), corpus.documents)
    languages = corpus.languages + sorted(read.keys() - corpus.languages)
    steps = {"read": read} | {f"− {k}": n for k, n in drops.items()} | {"kept": corpus.documents}
    rows = [
        [step, *(f"{n:,}" for n in (*spread(counts, languages), counts.total()))]
        for step, counts in steps.items()
    ]
    return Table(["rows", *names(languages), "all"], rows, marked=[len(rows) - 1])


def _cleaning(corpus: Corpus) -> Iterator[Block]:
    yield Heading("What markup, repetition and boilerplate would have cost")
    costs = cleaning_cost(corpus)
    if not costs:
        yield Paragraph("This corpus has no record of what cleaning removed.")
        return
    # For each language: its tokens, the characters removed, and the tokens saved by each kind.
    counts = [
        [corpus.tokens[lang], sum(c for c, _ in cost.values()), *(t for _, t in cost.values())]
        for lang, cost in costs.items()
    ]
    counts.append([sum(column) for column in zip(*counts, strict=True)])
    rows = [
        [name, *(f"{n:,}" for n in (chars, *saved, sum(saved))), share(sum(saved), kept)]
        for name, (kept, chars, *saved) in zip([*costs, "all"], counts, strict=True)
    ]
    kept, _, *saved = counts[-1]
    yield Paragraph(
        f"Cleaning took about {rounded(sum(saved))} tokens out of the articles read, duplicates "
        f"included. That is as much as {share(sum(saved), kept)} of the corpus."
    )
    bars = [
        Bar(lang, saved, rounded(sum(saved)))
        for lang, (_, _, *saved) in zip(list(costs)[:MOST_LANGUAGES], counts, strict=False)
    ]
    yield BarChart("Estimated tokens removed", bars, KINDS)
    header = ["language", "characters removed", *(f"{kind} tokens" for kind in KINDS)]
    yield Table([*header, "together", "against tokens kept"], rows, marked=[len(costs)])
    yield Note(
        [
            "The tokens are an estimate: random articles are tokenized before and after each step, "
            "and the tokens saved for each character are scaled to all characters removed. The "
            "view ",
            Code("cleaning"),
            " has those by feed.",
        ]
    )


def _rules(corpus: Corpus, first_run: int) -> Iterator[Block]:
    if edits := edits_since(corpus.tallies, first_run):
        yield Heading("What each rule changed")
        rows = [[rule, f"{articles:,}", f"{chars:,}"] for rule, articles, chars in edits]
        yield Table(["rule", "articles", "characters removed"], rows)
        yield Note(["From the view ", Code("edits"), ", which lacks runs that wrote format 1."])
