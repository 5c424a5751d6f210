"""What the trainings gave, as scores, verdicts and curves."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from newsmill.transforms.tools.loader.choice import Array
from newsmill.transforms.tools.trial.held_out import HeldOut, Probe
from newsmill.transforms.tools.trial.intervals import Difference, bits_per_byte, difference
from newsmill.transforms.tools.trial.variants import Variant

ALL_LANGUAGES = "all"
BETTER, WORSE, CANNOT_TELL = "better", "worse", "cannot tell"
CURVE_POINTS = 8


@dataclass(frozen=True)
class Outcome:
    """One training. `bits` are those of each source's texts, and `curve` those of the probe's."""

    parameters: int
    tokens: int
    seconds: float
    curve: Array
    bits: Sequence[Array]


class Score(NamedTuple):
    """One variant on the held-out `text` of a language, as the mean over seeds.

    `difference` is to the baseline, and `low` and `high` its interval, if there is one.
    """

    variant: str
    kind: str
    text: str
    lang: str
    texts: int
    bytes: int
    bits_per_byte: float
    by_seed: list[float]
    difference: float | None
    low: float | None
    high: float | None
    verdict: str | None
    parameters: int
    tokens: int
    seconds: float


class Trained(NamedTuple):
    """A variant with an outcome for each seed."""

    variant: Variant
    outcomes: Sequence[Outcome]


def scores_of(trained: Sequence[Trained], sources: Sequence[HeldOut]) -> Iterator[Score]:
    """By source, language and variant. The first of `trained` is the baseline."""
    for number, source in enumerate(sources):
        bits = [np.array([each.bits[number] for each in outcomes]) for _, outcomes in trained]
        loses = [variant.encoding.loses(source.texts) for variant, _ in trained]
        for lang in [ALL_LANGUAGES, *sorted(set(source.langs.tolist()))] * bool(source.texts):
            own = (source.langs == lang) | (lang == ALL_LANGUAGES)
            sizes = source.n_bytes[own], source.weights[own]
            for at, (variant, outcomes) in enumerate(trained):
                by_seed = bits_per_byte(bits[at][:, own], *sizes)
                found = difference(bits[at][:, own], bits[0][:, own], *sizes)
                is_bounded = at and math.isfinite(found.margin)
                yield Score(
                    variant=variant.name,
                    kind=variant.kind,
                    text=source.name,
                    lang=lang,
                    texts=int(own.sum()),
                    bytes=int(sizes[0].sum()),
                    bits_per_byte=float(by_seed.mean()),
                    by_seed=by_seed.tolist(),
                    difference=found.mean if at else None,
                    low=found.mean - found.margin if is_bounded else None,
                    high=found.mean + found.margin if is_bounded else None,
                    verdict=_verdict(found, loses[at][own], loses[0][own]) if at else None,
                    parameters=outcomes[0].parameters,
                    tokens=round(np.mean([each.tokens for each in outcomes])),
                    seconds=float(np.mean([each.seconds for each in outcomes])),
                )


def rivals_of(
    trained: Sequence[Trained], sources: Sequence[HeldOut]
) -> Iterator[tuple[str, Score]]:
    """For two variants of a kind, the first's name and the second's deciding score against it."""
    for first, second in combinations(trained, 2):
        if first.variant.kind == second.variant.kind:
            _, score = islice(scores_of([first, second], sources), 2)
            yield first.variant.name, score


def _verdict(found: Difference, lost: Array, lost_by_baseline: Array) -> str:
    """The side that loses more text as unknown pieces has less to predict, and so cannot win."""
    if found.mean + found.margin < 0 and lost.sum() <= lost_by_baseline.sum():
        return BETTER
    if found.mean - found.margin > 0 and lost.sum() >= lost_by_baseline.sum():
        return WORSE
    return CANNOT_TELL


def curves_of(trained: Sequence[Trained], probe: Probe) -> dict[str, Array]:
    """Each variant's bits per byte on the probe, with a row a seed and a column a point."""
    n_bytes = np.array([len(text.encode()) for text in probe.texts])
    return {
        variant.name: bits_per_byte(np.array([e.curve for e in outcomes]), n_bytes, probe.weights)
        for variant, outcomes in trained
        if probe.weights.any()
    }
