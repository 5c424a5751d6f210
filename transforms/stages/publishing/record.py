"""The manifest of the version that a run has made."""

from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version

from newsmill.transforms.base import hashing
from newsmill.transforms.corpus.change import Change
from newsmill.transforms.corpus.comparison import read_comparison
from newsmill.transforms.corpus.manifest import FORMAT_VERSION, File, Manifest, RunRecord, Versions
from newsmill.transforms.stages.benchmarks.wanted import Wanted
from newsmill.transforms.stages.cleaning.clean import Totals
from newsmill.transforms.stages.publishing.compact import merged_table
from newsmill.transforms.stages.publishing.tokenize import Tokenized
from newsmill.transforms.stages.reading.read import Chunks
from newsmill.transforms.stages.steps import ActiveSteps
from newsmill.transforms.stages.tokenizer.drift import drift_warnings, fit_of
from newsmill.transforms.text import rules
from newsmill.transforms.work.run import Run


def next_manifest(
    run: Run,
    steps: ActiveSteps,
    chunks: Chunks,
    totals: Totals,
    dropped: dict[str, int],
    tokenized: Tokenized,
    benchmarks: Sequence[Wanted],
) -> Manifest:
    change, tokenizer = run.change, tokenized.tokenizer
    earlier_runs = change.base.runs if change.base else []
    fit = fit_of(tokenized.encoded)
    comparison = read_comparison(run.folder.path(tokenizer.comparison.path))
    is_new = tokenizer.run == change.run
    warnings = run.warnings + (comparison.warnings() if is_new else drift_warnings(fit, comparison))
    cleaning = change.extended.versions.cleaning if change.extended else rules.VERSION
    if cleaning != rules.VERSION:
        warnings.append("Older documents were cleaned by other rules. --rebuild applies today's.")
    left_off = [*steps.left_off, *change.left_off]
    if unsaid := [name for name in left_off if name not in earlier_runs[-1].left_off]:
        warnings.append(
            f"Off for this corpus, which is older: {', '.join(unsaid)}. "
            "--rebuild turns them on. --remeasure is enough for signals, and --retrain for the "
            "tokenizer's."
        )
    warnings += _still_unmasked(change)
    record = RunRecord(
        run=change.run,
        kind=change.kind,
        started=run.started,
        finished=datetime.now(UTC),
        newsmill_version=version("newsmill"),
        sources=chunks.sources,
        watermarks=chunks.watermarks,
        settings=change.settings_to_remember(),
        rows_in=totals.rows,
        already_seen=totals.already_seen,
        held_back=totals.held_back,
        kept=tokenized.n_new_documents,
        dropped=dropped,
        fit=fit,
        seconds=run.seconds,
        warnings=warnings,
        left_off=left_off,
    )
    return Manifest(
        versions=Versions(format=FORMAT_VERSION, cleaning=cleaning, hashes=hashing.VERSION),
        steps=steps.names(),
        tokenizer=tokenizer,
        shards=sorted(tokenized.older + tokenized.encoded, key=lambda shard: shard.ids.path),
        tables=_tables(run),
        removals=change.removals,
        benchmarks=[each.staged(run.folder, change.run) for each in benchmarks],
        runs=[*earlier_runs, record],
    )


def _still_unmasked(change: Change) -> list[str]:
    """A warning if a rebuild masks what the corpus's older files have."""
    if not change.base or set(change.settings.privacy.mask) <= set(change.base.masked_kinds):
        return []
    removals = [str(each.number) for each in change.removals if not each.purged]
    by_old_text = (
        " Removals go by the text as it was, so a copy that is mostly such values, or an article "
        "that a condition finds by one, may have come in: see newsmill diff."
    )
    return [
        "Personal data is masked from this version on. Older ones keep it until newsmill prune."
        + f" So do these removals, until they are purged: {', '.join(removals)}." * bool(removals)
        + by_old_text * bool(change.removals)
    ]


def _tables(run: Run) -> dict[str, list[File]]:
    """The files that stay, merged where they are many, and this run's."""
    staying = run.change.extended.tables if run.change.extended else {}
    tables = {
        name: merged_table(run.folder, name, files, run.change.run)
        for name, files in staying.items()
    }
    for name, file in run.added.items():
        tables.setdefault(name, []).append(file)
    return tables
