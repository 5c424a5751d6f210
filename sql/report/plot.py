"""Where a line chart's lines and labels go, in percent of its width and height."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from newsmill.sql.report.page import LineChart

_MOST_LEVELS = 5


class Plot(NamedTuple):
    """`levels` are the labels of round values, and `lines` the points of each line and its band."""

    xs: list[float]
    levels: list[tuple[str, float]]
    lines: list[tuple[str, str]]


def plotted(chart: LineChart) -> Plot:
    runs = [np.array(each, float) for each in chart.runs.values()]
    low, high = min(each.min() for each in runs), max(each.max() for each in runs)
    least = (high - low or 1) / _MOST_LEVELS
    power = math.floor(math.log10(least))
    step = next(size for times in (1, 2, 5, 10) if (size := times * 10.0**power) >= least)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    digits = max(0, -math.floor(math.log10(step)))
    xs = np.linspace(0, 100, len(chart.steps)).round(2).tolist()

    def height(value: float) -> float:
        return round(float(100 * (last - value / step) / (last - first)), 2)

    def points(values: Iterable[float]) -> list[str]:
        return [f"{x},{height(value)}" for x, value in zip(xs, values, strict=True)]

    levels = [(f"{n * step:.{digits}f}", height(n * step)) for n in range(first, last + 1)]
    lines = [
        (" ".join(points(each.mean(0))), " ".join(points(each.max(0)) + points(each.min(0))[::-1]))
        for each in runs
    ]
    return Plot(xs, levels, lines)
