"""How long the trainings will take."""

from collections.abc import Sequence

from newsmill.transforms.tools.trial.results import CURVE_POINTS
from newsmill.transforms.tools.trial.training import Training

# Scoring a token needs no backward pass.
_COST_OF_SCORING = 0.4


def forecast_seconds(trainings: Sequence[Training]) -> float:
    """From a few timed steps for each tokenizer."""
    by_tokenizer = {each.variant.encoding.sha256: each for each in trainings}
    seconds = {sha256: _seconds_of(each) for sha256, each in by_tokenizer.items()}
    return sum(seconds[each.variant.encoding.sha256] for each in trainings)


def _seconds_of(training: Training) -> float:
    bench, variant = training.bench, training.variant
    own, stored = (
        sum(map(len, encoding.ids(bench.probe.texts)))
        for encoding in (variant.encoding, variant.stored)
    )
    scored = sum(len(ids) for each in bench.sources for ids in variant.encoding.ids(each.texts))
    tokens = bench.preset.tokens * own / stored + _COST_OF_SCORING * (scored + CURVE_POINTS * own)
    return tokens * training.seconds_a_token()
