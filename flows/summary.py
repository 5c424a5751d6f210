"""The summary of a run, for the terminal and as Markdown."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from newsmill.sql.effects import BENCHMARK_HEADER, benchmark_rows, drops_since, edits_since
from newsmill.sql.later_versions import rebuild_gain
from newsmill.sql.output import printable, text_table
from newsmill.sql.tallies import Tallies, open_tallies
from newsmill.transforms.corpus.comparison import read_comparison
from newsmill.transforms.corpus.manifest import Manifest, RunRecord, read_manifest
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.corpus.splits import SPLITS
from newsmill.transforms.work.staging import CorpusFolder

if TYPE_CHECKING:
    from newsmill.flows.running import NothingNew

_SUPERSEDED = (
    "This run replaced shards. The old ones stay in the folder until you run newsmill prune, "
    "so take the list of shards from the manifest, and not from a glob."
)
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|&~!$:@#]")


@dataclass(frozen=True)
class Section:
    title: str
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    label_columns: int = 1


@dataclass(frozen=True)
class Summary:
    """What a run did. Printed, it is what `newsmill run` prints.

    `version`, `documents` and `tokens` are the corpus's after the run. The other counts are the
    run's rows, and `dropped` has them by reason. A run with nothing new has not `published`.
    """

    published: bool
    version: int
    documents: int
    tokens: int
    rows_in: int
    already_seen: int
    held_back: int
    kept: int
    dropped: dict[str, int]
    warnings: list[str]
    _sections: list[Section] = field(repr=False)

    def __str__(self) -> str:
        return as_text(self._sections)

    def _repr_markdown_(self) -> str:
        """What a notebook shows."""
        return as_markdown(self._sections)


def summary(folder: CorpusFolder, outcome: "Manifest | NothingNew") -> Summary:
    manifest = outcome if isinstance(outcome, Manifest) else read_manifest(folder.root)
    run = outcome.runs[-1] if isinstance(outcome, Manifest) else outcome
    return Summary(
        published=manifest is outcome,
        version=manifest.version,
        documents=manifest.n_documents,
        tokens=manifest.n_tokens,
        rows_in=run.rows_in,
        already_seen=run.already_seen,
        held_back=run.held_back,
        kept=run.kept,
        dropped=run.dropped,
        warnings=run.warnings,
        _sections=_sections(folder, outcome),
    )


def _sections(folder: CorpusFolder, outcome: "Manifest | NothingNew") -> list[Section]:
    if not isinstance(outcome, Manifest):
        note = f"All {outcome.already_seen:,} rows were seen before. The corpus is unchanged."
        if outcome.held_back:
            note = (
                f"{outcome.already_seen:,} rows were seen before, and {outcome.held_back:,} are "
                "held back as too young. The corpus is unchanged."
            )
        sections, warnings = [Section("Nothing new", notes=[note])], outcome.warnings
    elif outcome.runs[-1].kind == "benchmarks":
        with open_tallies(folder.root, outcome) as tallies:
            sections, warnings = [*_benchmarks(tallies), _corpus(outcome)], []
    else:
        run = outcome.runs[-1]
        is_new = outcome.tokenizer.run == run.run
        seconds = [[stage, f"{taken:.1f}"] for stage, taken in run.seconds.items()]
        with open_tallies(folder.root, outcome) as tallies:
            effects = [_rows(tallies), *_rules(tallies, run), *_benchmarks(tallies)]
        sections = [
            *effects,
            _tokenizer(folder.path(outcome.tokenizer.comparison.path)) if is_new else _fit(run),
            _corpus(outcome),
            Section("Time", ["stage", "seconds"], seconds),
        ]
        warnings = run.warnings
    return [*sections, Section("Warnings", notes=warnings)] if warnings else sections


def _rows(tallies: Tallies) -> Section:
    run = tallies.manifest.runs[-1]
    passed = {"already seen": run.already_seen, "held back": run.held_back}
    counts = {"read": run.rows_in} | {name: count for name, count in passed.items() if count}
    kinds = drops_since(tallies, run.run)
    drops = {f"dropped: {kind.label}": n.total() for kind, n in kinds.items()}
    counts |= {"kept": run.kept} | drops
    notes = _rebuild_gain(tallies) if Reason.LATER_VERSION in run.dropped else []
    rows = [[name, f"{n:,}", f"{n / max(1, run.rows_in):.1%}"] for name, n in counts.items()]
    return Section("Rows", ["rows", "count", "share"], rows, notes)


def _rules(tallies: Tallies, run: RunRecord) -> list[Section]:
    rows = [[rule, f"{n:,}", f"{chars:,}"] for rule, n, chars in edits_since(tallies, run.run)]
    return [Section("Rules", ["rule", "articles", "characters removed"], rows)] if rows else []


def _benchmarks(tallies: Tallies) -> list[Section]:
    rows = benchmark_rows(tallies)
    return [Section("Benchmarks", BENCHMARK_HEADER, rows)] if rows else []


def _rebuild_gain(tallies: Tallies) -> list[str]:
    documents, chars = rebuild_gain(tallies)
    share = chars / sum(shard.n_chars for shard in tallies.manifest.shards)
    return [
        f"A rebuild would gain {chars:,} characters ({share:.2%} of the corpus) "
        f"from longer versions of {documents:,} documents."
    ]


def _fit(run: RunRecord) -> Section:
    rows = [
        [
            lang,
            f"{fit.documents:,}",
            f"{fit.tokens:,}",
            f"{fit.chars / max(1, fit.tokens):.3f}",
            f"{fit.byte_tokens / max(1, fit.tokens):.2%}",
        ]
        for lang, fit in run.fit.items()
    ]
    header = ["lang", "documents", "tokens", "characters a token", "byte fallback"]
    return Section("Encoded in this run", header, rows)


def _tokenizer(comparison_path: str) -> Section:
    comparison = read_comparison(comparison_path)
    languages = sorted({each.lang for each in comparison.measures})
    rows = [
        [
            candidate.name,
            f"{candidate.vocab_size:,}",
            *(
                f"{m.chars_per_token:.3f}"
                for m in comparison.measures
                if m.candidate == candidate.name
            ),
            f"{comparison.estimated_tokens[candidate.name]:,}",
        ]
        for candidate in comparison.candidates
    ]
    return Section(
        "Tokenizers, with characters a token on val",
        ["candidate", "size", *languages, "estimated tokens"],
        rows,
        [f"Adopted {comparison.adopted}: {comparison.reason}."],
    )


def _corpus(manifest: Manifest) -> Section:
    sums: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    shards = sorted(manifest.shards, key=lambda shard: (shard.lang, SPLITS.index(shard.split)))
    groups = [((shard.lang, shard.split), shard) for shard in shards]
    for group, shard in groups + [(("all", "all"), shard) for shard in shards]:
        sums[group].update(documents=shard.n_documents, chars=shard.n_chars, tokens=shard.n_tokens)
    rows = [
        [
            *group,
            f"{n['documents']:,}",
            f"{n['tokens']:,}",
            f"{n['chars'] / max(1, n['tokens']):.3f}",
        ]
        for group, n in sums.items()
    ]
    header = ["lang", "split", "documents", "tokens", "characters a token"]
    run = manifest.runs[-1]
    merged = sum(s.n_documents for s in manifest.shards if s.run == run.run) > run.kept
    notes = [_SUPERSEDED] if merged or run.kind == "rebuild" else []
    return Section("Corpus", header, rows, notes, label_columns=2)


def as_text(sections: list[Section]) -> str:
    blocks = []
    for section in sections:
        numeric = [index >= section.label_columns for index in range(len(section.header))]
        table = text_table(section.header, section.rows, numeric) if section.header else []
        blocks.append("\n".join([section.title, *table, *map(printable, section.notes)]))
    return "\n\n".join(blocks)


def as_markdown(sections: list[Section]) -> str:
    blocks = []
    for section in sections:
        blocks.append(f"## {section.title}")
        if section.header:
            rule = [
                "---" if i < section.label_columns else "---:" for i in range(len(section.header))
            ]
            lines = [section.header, rule, *section.rows]
            blocks.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
        # Only notes can hold the user's text.
        blocks += [_MARKDOWN_SIGNS.sub(r"\\\g<0>", printable(note)) for note in section.notes]
    return "\n\n".join(blocks)
