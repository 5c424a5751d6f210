"""What `newsmill trial` does."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from newsmill.flows.engine.heap import keep_freed_memory
from newsmill.flows.progress import Progress
from newsmill.sql.output import OutputFormat, printable
from newsmill.sql.report.figures import counted, duration
from newsmill.sql.report.html import as_html
from newsmill.sql.trial.page import trial_page
from newsmill.sql.trial.tables import Findings, write_findings
from newsmill.transforms.base import storage
from newsmill.transforms.settings.report import ReportSettings
from newsmill.transforms.tools.loader.selection import shard_paths
from newsmill.transforms.tools.trial.caveats import caveats, is_too_small, method
from newsmill.transforms.tools.trial.device import Device
from newsmill.transforms.tools.trial.forecast import forecast_seconds
from newsmill.transforms.tools.trial.held_out import held_out
from newsmill.transforms.tools.trial.kept import Kept
from newsmill.transforms.tools.trial.presets import PresetName, preset_named
from newsmill.transforms.tools.trial.results import (
    Outcome,
    Trained,
    curves_of,
    rivals_of,
    scores_of,
)
from newsmill.transforms.tools.trial.training import Bench, Training
from newsmill.transforms.tools.trial.variants import Variant

_LONG_ON_A_CPU = 3600


def planned(
    variants: Sequence[Variant],
    files: Sequence[str],
    name: PresetName,
    tokens: int | None,
    model_width: int | None,
    out: str | None,
) -> Bench:
    """The budget follows from the baseline alone, so that a new variant outdates no training."""
    corpus = variants[0].corpus
    settings = ReportSettings.model_construct(**corpus.manifest.runs[-1].settings.get("report", {}))
    preset = preset_named(name, model_width, settings.model_width)
    preset = replace(preset, tokens=tokens or min(preset.tokens, variants[0].stored_tokens))
    others = [variant.corpus for variant in variants if variant.kind == "corpus"]
    sources, probe = held_out(corpus, others, files, preset.held_out_chars)
    folder = storage.on_disk(out) if out else f"{corpus.root}/trials"
    return Bench(preset, Device.best(), probe, sources, Kept(folder))


def run_trial(
    bench: Bench, variants: Sequence[Variant], seeds: int, output: OutputFormat, *, dry_run: bool
) -> None:
    if bench.device.kind == "cpu":
        # Fresh pages for each step's logits would take nearly half of the time.
        keep_freed_memory(largest_block=bench.device.memory, in_all=2 * bench.device.memory)
    progress = Progress("steps")
    trainings = [[Training(bench, variant, seed) for seed in range(seeds)] for variant in variants]
    distinct = {each.key: each for own in trainings for each in own}
    left = [each for key, each in distinct.items() if not bench.kept.has(key)]
    parameters = trainings[0][0].parameters()
    warnings = list(caveats(variants, bench.sources, bench.preset, parameters, seeds))
    if left or dry_run:
        for warning in warnings:
            progress.say(f"Warning: {printable(warning)}")
    progress.say(_forecast(bench, left, len(distinct) - len(left)))
    if dry_run:
        return
    # Before the first training, so that a folder that cannot be written costs none.
    bench.kept.check_writable()
    corpora = (each.variant.corpus for each in left)
    for root, version in {(each.root, each.manifest.version) for each in corpora}:
        shard_paths(root, version=version, verify=True)
    trained = [Trained(own[0].variant, [_outcome(e, progress) for e in own]) for own in trainings]

    corpus = variants[0].corpus
    found = Findings(
        corpus=f"Version {corpus.manifest.version} of {corpus.name}",
        device=str(bench.device),
        scores=list(scores_of(trained, bench.sources)),
        rivals=list(rivals_of(trained, bench.sources)),
        curves=curves_of(trained, bench.probe),
        method=method(variants, bench.preset, seeds),
        warnings=warnings,
        is_too_small=is_too_small(parameters, bench.preset.tokens),
    )
    page = f"{bench.kept.folder}/trial.html"
    storage.write_bytes(page, as_html(trial_page(found)).encode())
    write_findings(sys.stdout, output, found)
    sys.stdout.flush()
    progress.say(f"Wrote {printable(page)}")


def _forecast(bench: Bench, left: Sequence[Training], done: int) -> str:
    if not left:
        return "All models are kept from earlier trials."
    seconds = forecast_seconds(left)
    words = f"Training {counted(len(left), 'model')} on {bench.device} takes about "
    words += f"{duration(seconds)}." + f" Kept from earlier trials: {done:,}." * bool(done)
    if bench.device.kind == "cpu" and seconds > _LONG_ON_A_CPU:
        words += " PyTorch finds no GPU. --preset tiny takes minutes."
    return words


def _outcome(training: Training, progress: Progress) -> Outcome:
    if training.bench.kept.has(training.key):
        return training.outcome(lambda done, steps: None)
    with progress.stage(printable(f"{training.variant.name}, seed {training.seed}"), {}):
        return training.outcome(partial(progress.update, "training"))
