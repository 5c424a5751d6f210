"""The summary of a run, for the terminal and as Markdown."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from newsmill.flows.stages import Outcome
from newsmill.sql.output import printable, text_table
from newsmill.transforms.corpus.manifest import Manifest, RunRecord
from newsmill.transforms.corpus.splits import SPLITS
from newsmill.transforms.tokenizer.compare import Comparison

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|&~!$:@#]")


@dataclass(frozen=True)
class Section:
    title: str
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    label_columns: int = 1


def summary(outcome: Outcome) -> list[Section]:
    run = outcome.manifest.runs[-1]
    seconds = [[stage, f"{taken:.1f}"] for stage, taken in run.seconds.items()]
    sections = [
        _rows(run),
        _tokenizer(outcome.comparison),
        _corpus(outcome.manifest),
        Section("Time", ["stage", "seconds"], seconds),
    ]
    return [*sections, Section("Warnings", notes=run.warnings)] if run.warnings else sections


def _rows(run: RunRecord) -> Section:
    counts = {"read": run.rows_in, "kept": run.kept}
    counts |= {f"dropped: {reason}": count for reason, count in run.dropped.items()}
    rows = [[name, f"{count:,}", f"{count / run.rows_in:.1%}"] for name, count in counts.items()]
    return Section("Rows", ["rows", "count", "share"], rows)


def _tokenizer(comparison: Comparison) -> Section:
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
    return Section("Corpus", header, rows, label_columns=2)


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
