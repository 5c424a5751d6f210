"""A version that no run makes: that of a repair, a removal or its undoing."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version

from newsmill.transforms.corpus.manifest import FORMAT_VERSION, Manifest, RunKind, RunRecord


def amended(
    base: Manifest,
    changed: Manifest,
    kind: RunKind,
    run: int,
    dropped: Mapping[str, int],
    notes: Sequence[str] = (),
) -> Manifest:
    """`changed` as the version `run` after `base`. `dropped` is how its drops differ, by reason."""
    kept = changed.n_documents - base.n_documents
    now, last = datetime.now(UTC), base.runs[-1]
    record = RunRecord(
        run=run,
        kind=kind,
        started=now,
        finished=now,
        newsmill_version=version("newsmill"),
        sources=[],
        settings=last.settings,
        rows_in=kept + sum(dropped.values()),
        kept=kept,
        dropped={reason: count for reason, count in sorted(dropped.items()) if count},
        seconds={},
        warnings=list(notes),
        left_off=last.left_off,
    )
    # The rows that the corpus has forgotten lie below the watermarks, and must be read again.
    forgotten: dict[str, object] = {"watermarks": {}} if record.rows_in < 0 else {}
    runs = [*(each.model_copy(update=forgotten) for each in base.runs), record]
    versions = base.versions.model_copy(update={"format": FORMAT_VERSION})
    return changed.model_copy(update={"runs": runs, "versions": versions})
