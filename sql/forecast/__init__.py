"""What changed settings would do to a corpus, estimated from the corpus alone."""

from dataclasses import replace
from typing import Any

from newsmill.sql.connection import open_corpus
from newsmill.sql.forecast.returning import RETURNING_SETTINGS, returning_rows
from newsmill.sql.forecast.sampled import SAMPLED_SETTINGS, Resampler, drawn
from newsmill.sql.forecast.text import described
from newsmill.sql.query import clear_errors
from newsmill.transforms.corpus.change import Change
from newsmill.transforms.settings import changed_settings
from newsmill.transforms.stages.steps import ActiveSteps, OwnCode


def forecast(root: str, change: Change, own_code: OwnCode, model: bytes | None) -> list[str]:
    """The lines of a dry run on that. There are none if no setting has changed."""
    if not (base := change.base):
        return []
    changed = changed_settings(base.runs[-1].settings, change.settings_to_remember())
    model = model if change.retrain else None
    if not changed and not model:
        return []
    # The settings take effect in a rebuild, which has every step.
    steps = ActiveSteps.of(replace(change, rebuild=True), own_code)
    with clear_errors(), open_corpus(root, base) as db:
        db.execute("SET enable_progress_bar = false")
        resampler = Resampler(root, base, change.settings, changed, steps, model)
        samples = [resampler.outcomes(*each) for each in drawn(root, base, db)]
        returning = list(returning_rows(db, change.settings, changed, steps))
    unknown = [name for name, values in changed.items() if not _is_foreseen(name, *values)]
    return list(described(base, changed, samples, returning, unknown))


def _is_foreseen(name: str, before: Any, after: Any) -> bool:
    """Whether a corpus shows a setting's effect. It has no trace of what a stricter pass finds."""
    if name == "privacy.mask":
        return set(before) <= set(after)
    if name.startswith((*RETURNING_SETTINGS, "boilerplate.remove")):
        return not after if isinstance(after, bool) else after > before
    return name.startswith(SAMPLED_SETTINGS)
