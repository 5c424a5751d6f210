"""The card's sections, in reading order."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from newsmill.sql.card.discreet import discreet, feed_names
from newsmill.sql.effects import BENCHMARK_HEADER, Drop, benchmark_rows, drops_since, edits_since
from newsmill.sql.report.figures import MISSING, counted, shortened
from newsmill.sql.report.page import Block, Code, Paragraph, Table, Text
from newsmill.sql.report.sections.masks import masks_by_kind
from newsmill.sql.tallies import Tallies
from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.corpus.reasons import Reason, label, why
from newsmill.transforms.stages.filtering.filters import FILTERS
from newsmill.transforms.text.privacy.placeholders import PLACEHOLDERS

_MOST_FEEDS = 1_000
# A date in the year 4021 would say nothing of the others.
_PLAUSIBLE = "FILTER (latest <= $published + INTERVAL 1 DAY)"
_SIZES = f"sum(documents), sum(tokens), min(earliest) {_PLAUSIBLE}, max(latest) {_PLAUSIBLE}"
_CONTENTS = f"""
SELECT lang, split, sum(chars), {_SIZES} FROM feed_dates GROUP BY ROLLUP ((lang, split))
ORDER BY lang NULLS LAST, split <> 'train', split DESC
"""
_FEEDS = f"""
SELECT coalesce(regexp_replace(feed, '(://.*?)[?#;].*', '\\1'), host, '') AS name,
       string_agg(DISTINCT lang, ', ' ORDER BY lang), {_SIZES}, count(*) OVER ()
FROM feed_dates GROUP BY name ORDER BY sum(tokens) DESC, name LIMIT {_MOST_FEEDS}
"""
_STEPS = {
    "markup_chars": "markup",
    "repeated_chars": "repetition among title, description and content",
    "boilerplate_chars": "furniture learnt from each site",
}


@dataclass(frozen=True)
class Facts:
    tallies: Tallies

    @property
    def manifest(self) -> Manifest:
        return self.tallies.manifest

    @cached_property
    def drops(self) -> dict[Drop, int]:
        return {kind: counts.total() for kind, counts in drops_since(self.tallies, 0).items()}

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        published = self.manifest.runs[-1].finished.replace(tzinfo=None)
        return self.tallies.of("documents").execute(query, {"published": published}).fetchall()

    def steps(self, kind: str) -> list[str]:
        named = (step.partition(" ") for step in self.manifest.steps)
        return [name for own, _, name in named if own == kind]

    def settings(self, section: str) -> dict[str, object]:
        return dict(self.manifest.runs[-1].settings.get(section, {}))


def contents(facts: Facts) -> Iterator[Block]:
    rows = [
        [lang or "all", split or "all", *_figures(documents, chars, tokens), *map(_day, dates)]
        for lang, split, chars, documents, tokens, *dates in facts.rows(_CONTENTS)
    ]
    header = ["language", "split", "documents", "characters", "tokens", "from", "to"]
    yield Table(header, rows, label_columns=2)


def cleaning(facts: Facts) -> Iterator[Block]:
    sums = ", ".join(f"coalesce(sum({name}), 0)" for name in ("articles", "raw_chars", *_STEPS))
    query = f"SELECT {sums} FROM cleaning_sums"
    [(articles, raw, *removed)] = facts.tallies.of("cleaning").sql(query).fetchall()
    yield Paragraph(
        f"{counted(articles, 'article')} with {raw:,} characters were cleaned, duplicates "
        "included. What the rules removed is part of the first two steps."
    )
    steps = zip(_STEPS.values(), _figures(*removed), strict=True)
    yield Table(["step", "characters removed"], [list(each) for each in steps])
    edits = dict.fromkeys(facts.steps("rule"), (0, 0))
    edits |= {name: (n, chars) for name, n, chars in edits_since(facts.tallies, 0)}
    edits = {name: each for name, each in edits.items() if not name.startswith("mask ")}
    rows: list[list[Text]] = [
        [[Code(name)], *_figures(*each)]
        for name, each in zip(discreet(edits), edits.values(), strict=True)
    ]
    yield Table(["rule", "articles", "characters removed"], rows)


def drops(facts: Facts) -> Iterator[Block]:
    by_reason = Counter[str]()
    for kind, count in facts.drops.items():
        by_reason[kind.reason] += count
    kept = facts.manifest.n_documents
    yield Paragraph(f"Of {counted(kept + by_reason.total(), 'row')}, {kept:,} are documents.")
    rows = [[reason, why(reason), f"{count:,}"] for reason, count in by_reason.most_common()]
    yield from [Table(["dropped as", "because", "rows"], rows, 2)] if rows else []
    ours = (x for x in FILTERS if x.reason == Reason.FILTERED and x.name in facts.steps("filter"))
    every = {each.name: each.condition for each in ours} | facts.settings("filters")
    conditions = {name: str(condition) for name, condition in every.items() if condition}
    filters: list[list[Text]] = [
        [name, [Code(condition)], _filtered(facts, name)]
        for name, condition in zip(conditions, discreet(conditions.values()), strict=True)
    ]
    yield from [Table(["filter", "condition", "rows"], filters, 2)] if filters else []


def personal_data(facts: Facts) -> Iterator[Block]:
    if not (table := masks_by_kind(facts.tallies)):
        yield Paragraph("Nothing is masked.")
        return
    yield Paragraph("Each value of these kinds that was found is replaced by its placeholder.")
    yield table
    others = [kind for kind in PLACEHOLDERS if kind not in facts.manifest.masked_kinds]
    unmasked = ", ".join([*others, "names", "postal addresses", "and the labels link, id and feed"])
    yield Paragraph(f"Not masked are: {unmasked}.")


def benchmarks(facts: Facts) -> Iterator[Block]:
    if not facts.manifest.benchmarks:
        yield Paragraph("No benchmark is kept out of this corpus.")
        return
    yield Paragraph("An article of train that holds most of an item was dropped.")
    rows = zip(benchmark_rows(facts.tallies), facts.manifest.benchmarks, strict=True)
    yield Table([*BENCHMARK_HEADER, "SHA-256 of its items"], [[*row, x.sha256] for row, x in rows])


def removals(facts: Facts) -> Iterator[Block]:
    rows = [
        [str(x.number), _day(x.time), "erased" if x.purged else "withheld", *sizes]
        for x in facts.manifest.removals
        for sizes in [_figures(x.n_documents, x.n_tokens)]
    ]
    header = ["removal", "date", "text", "documents", "tokens"]
    yield Table(header, rows, 3) if rows else Paragraph("No article has been removed.")


def tokenizer(facts: Facts) -> Iterator[Block]:
    own = facts.manifest.tokenizer
    origin = "given to newsmill" if own.name.startswith("given") else "trained on a sample of train"
    about = f"A SentencePiece model with {own.vocab_size:,} pieces, {origin}. Its SHA-256 is "
    yield Paragraph([about, Code(own.model.sha256), "."])


def feeds(facts: Facts) -> Iterator[Block]:
    found = facts.rows(_FEEDS)
    rows: list[list[Text]] = [
        [[Code(shortened(name, 80))] if name else MISSING, langs, *_figures(n, tokens), *days]
        for name, (_, langs, n, tokens, *dates, _) in zip(
            feed_names(row[0] for row in found), found, strict=True
        )
        for days in [map(_day, dates)]
    ]
    total = found[0][-1] if found else 0
    shown = f" These are the largest {len(rows):,}." * (total > len(rows))
    yield Paragraph(f"The documents come from {counted(total, 'feed')}.{shown}")
    yield Table(["feed", "languages", "documents", "tokens", "from", "to"], rows, 2)


def repeating(facts: Facts) -> Iterator[Block]:
    runs = facts.manifest.runs_since_built()
    yield Paragraph(
        [
            "Save these settings as a file, and run ",
            Code("newsmill run SOURCE... --out DIR --config FILE"),
            ". Add ",
            Code("--tokenizer"),
            " with the model for the same ids.",
            f" This version took {len(runs)} runs, and one may keep other copies."
            * (len(runs) > 1),
        ]
    )
    if left_off := runs[-1].left_off:
        yield Paragraph(f"The corpus is older than these, which were off: {', '.join(left_off)}.")


def _filtered(facts: Facts, name: str) -> str:
    return f"{facts.drops.get(Drop(label(Reason.FILTERED, name), Reason.FILTERED), 0):,}"


def _figures(*counts: int | None) -> list[str]:
    return [f"{count or 0:,}" for count in counts]


def _day(day: date | None) -> str:
    return f"{day:%Y-%m-%d}" if isinstance(day, date) else MISSING


SECTIONS = {
    "Contents": contents,
    "Cleaning": cleaning,
    "Filters and duplicates": drops,
    "Personal data": personal_data,
    "Benchmarks": benchmarks,
    "Removals": removals,
    "Tokenizer": tokenizer,
    "Feeds": feeds,
    "Settings": repeating,
}
