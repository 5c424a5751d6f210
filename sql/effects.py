"""What the rules, filters and benchmarks did, for a run's summary, the report and the card."""

from collections import Counter, defaultdict
from typing import NamedTuple

from newsmill.sql.tallies import Tallies
from newsmill.transforms.corpus.reasons import Reason, label

_DROPS = """
SELECT reason, name, lang, sum(rows) FROM drop_counts WHERE run >= ? GROUP BY ALL ORDER BY ALL
"""
_RULES = """
SELECT rule, sum(articles) AS n, sum(chars)
FROM edit_sums WHERE run >= ? GROUP BY rule ORDER BY n DESC, rule
"""
_BENCHMARKS = (
    f"SELECT name, sum(rows) FROM drop_counts WHERE reason = '{Reason.BENCHMARK}' GROUP BY 1"
)

BENCHMARK_HEADER = ["benchmark", "items", "too short", "rows dropped"]


class Drop(NamedTuple):
    """A kind of drop: a reason, and one filter or benchmark."""

    label: str
    reason: str


def drops_since(tallies: Tallies, run: int) -> dict[Drop, Counter[str | None]]:
    """The rows that were dropped from this run on, by kind and language."""
    counts: dict[Drop, Counter[str | None]] = defaultdict(Counter)
    for reason, detail, lang, count in tallies.of("dropped").execute(_DROPS, [run]).fetchall():
        counts[Drop(label(reason, detail), reason)][lang] += count
    return counts


def edits_since(tallies: Tallies, run: int) -> list[tuple[str, int, int]]:
    """Each rule with the articles that it changed from this run on, and the characters removed."""
    return tallies.of("edits").execute(_RULES, [run]).fetchall()


def benchmark_rows(tallies: Tallies) -> list[list[str]]:
    """The cells under `BENCHMARK_HEADER`."""
    benchmarks = tallies.manifest.benchmarks
    dropped = dict(tallies.of("dropped").sql(_BENCHMARKS).fetchall()) if benchmarks else {}
    return [
        [x.name, *(f"{n:,}" for n in (x.n_items, x.n_too_short, dropped.get(x.name, 0)))]
        for x in benchmarks
    ]
