"""Changing a published corpus's benchmarks: saying what that takes, and then taking it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from newsmill.flows.derived_files import write_derived_files
from newsmill.flows.progress import Progress
from newsmill.sql.output import printable, text_table
from newsmill.sql.report.figures import counted, share, shortened
from newsmill.transforms.corpus.change import Change
from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.stages.benchmarks.wanted import Wanted, wanted_benchmarks
from newsmill.transforms.stages.removing.contaminated import Decontamination
from newsmill.transforms.stages.removing.holders import Holders
from newsmill.transforms.work.staging import CorpusFolder

_EXAMPLES = 5


def with_its_benchmarks(
    folder: CorpusFolder, change: Change, progress: Progress
) -> tuple[Change, list[Wanted]]:
    """A run's benchmarks. A change to those of a published corpus becomes a version first."""
    wanted = wanted_benchmarks(folder, change)
    if not change.extended or not (plan := _planned(folder, change.extended, wanted, progress)):
        return change, wanted
    for line in _described(plan):
        progress.say(printable(line))
    with progress.stage("take out", {}):
        base = plan.publish(partial(write_derived_files, folder, progress))
    progress.say(f"Published version {base.version}. Older versions stay as they are.")
    stored = zip(wanted, base.benchmarks, strict=True)
    return replace(change, base=base), [replace(each, stored=new) for each, new in stored]


def previewed(folder: CorpusFolder, change: Change, wanted: list[Wanted]) -> list[str]:
    """The lines of a dry run: what changed benchmarks would take from the corpus."""
    plan = change.base and _planned(folder, change.base, wanted, Progress())
    if plan:
        return list(_described(plan))
    return [*_table(wanted, None)] if wanted else []


def _planned(
    folder: CorpusFolder, base: Manifest, wanted: list[Wanted], progress: Progress
) -> Decontamination | None:
    if len(wanted) == len(base.benchmarks) and all(each.is_as_stored for each in wanted):
        return None
    with progress.stage("benchmarks", {}):
        tick = partial(progress.update, "shards")
        return Decontamination.planned(Holders.of_version(folder, base), base, wanted, tick)


def _described(plan: Decontamination) -> Iterator[str]:
    documents = plan.documents.to_pylist()
    tokens = sum(row["n_tokens"] for row in documents)
    if plan.wanted:
        yield from _table(list(plan.wanted), Counter(row["detail"] for row in documents))
        yield (
            f"Takes {counted(len(documents), 'document')} with {tokens:,} tokens "
            f"({share(tokens, plan.base.n_tokens, 2)} of the corpus) out of train, and "
            f"{counted(len(plan.copies), 'dropped row')}."
        )
    # An item that takes very many is a stock phrase, which the user will want to see.
    by_item = [re.sub(r"^\d+% of ", "", row["evidence"]) for row in documents]
    examples = dict(zip(by_item, documents, strict=True))
    for item, count in Counter(by_item).most_common(_EXAMPLES):
        row = examples[item]
        yield f"  {counted(count, 'document')}, such as {row['link'] or row['id'] or row['doc_id']}"
        yield f"    {shortened(item, 200)}"
    for name in plan.forgotten:
        yield f"Forgets the benchmark {name}. What it took comes back with --rebuild."


def _table(wanted: list[Wanted], taken: Counter[str] | None) -> Iterator[str]:
    header = ["benchmark", "items", "too short"]
    rows = [[x.name, f"{len(x.items):,}", f"{x.n_too_short:,}"] for x in wanted]
    if taken is not None:
        header.append("documents")
        rows = [[name, *counts, f"{taken[name]:,}"] for name, *counts in rows]
    yield from text_table(header, rows, [name != "benchmark" for name in header])
