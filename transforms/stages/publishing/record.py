"""The manifest of the version that a run has made."""

from datetime import UTC, datetime
from importlib.metadata import version

from newsmill.flows.stages.context import Context
from newsmill.flows.stages.dedupe import Deduped
from newsmill.flows.stages.extract import Extracted
from newsmill.flows.stages.shards import Tokenized
from newsmill.transforms.base import hashing
from newsmill.transforms.corpus.manifest import (
    FORMAT_VERSION,
    Manifest,
    RunRecord,
    Tokenizer,
    Versions,
)
from newsmill.transforms.corpus.schemas import TABLES
from newsmill.transforms.stages.publishing.compact import merged_table
from newsmill.transforms.stages.reading.counts import listed
from newsmill.transforms.stages.tokenizer.adopt import read_comparison
from newsmill.transforms.stages.tokenizer.drift import drift_warnings, fit_of
from newsmill.transforms.text.composition import compose


def next_manifest(
    context: Context,
    extracted: Extracted,
    deduped: Deduped,
    tokenizer: Tokenizer,
    tokenized: Tokenized,
) -> Manifest:
    change, extended = context.change, context.change.extended
    shards = sorted(tokenized.older + tokenized.written, key=lambda shard: shard.ids.path)
    fit, comparison = fit_of(tokenized.written), read_comparison(context.folder, tokenizer)
    warnings = source_warnings(context, extracted)
    is_new = tokenizer.run == change.run
    warnings += comparison.warnings() if is_new else drift_warnings(fit, comparison)
    cleaning = extended.versions.cleaning if extended else compose.VERSION
    if cleaning != compose.VERSION:
        warnings.append("Older documents were cleaned by other rules. --rebuild applies today's.")
    record = RunRecord(
        run=change.run,
        kind=change.kind,
        started=context.started,
        finished=datetime.now(UTC),
        newsmill_version=version("newsmill"),
        sources=context.request.sources.names,
        watermarks=extracted.watermarks,
        settings=context.settings.model_dump(exclude={"run"}),
        rows_in=extracted.rows,
        already_seen=extracted.already_seen,
        held_back=extracted.held_back,
        kept=sum(s.n_documents for s in shards) - sum(s.n_documents for s in extracted.shards),
        dropped=deduped.dropped,
        fit=fit,
        seconds=context.seconds,
        warnings=warnings,
    )
    tables = {
        name: merged_table(context.folder, name, extended.tables[name], change.run)
        if extended
        else []
        for name in TABLES
    }
    for name, file in deduped.tables.items():
        tables[name].append(file)
    return Manifest(
        versions=Versions(format=FORMAT_VERSION, cleaning=cleaning, hashes=hashing.VERSION),
        tokenizer=tokenizer,
        shards=shards,
        tables=tables,
        runs=[*(change.base.runs if change.base else []), record],
    )


def source_warnings(context: Context, extracted: Extracted) -> list[str]:
    passed_over = context.request.sources.passed_over
    unread = [f"Files that were not read: {listed(passed_over)}."] if passed_over else []
    return unread + extracted.warnings
