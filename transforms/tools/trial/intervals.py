"""Bits per byte, and how sure a difference between two variants is."""

import math
from typing import NamedTuple

import numpy as np

from newsmill.transforms.tools.loader.choice import Array

# Student's t at 97.5%, for 1 to 9 degrees of freedom.
_T = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262)
# Differences below this are rounding, such as that of adding gradients in another order.
_ROUNDING = 1e-5


class Difference(NamedTuple):
    """In bits per byte, with its 95% interval from `mean - margin` to `mean + margin`."""

    mean: float
    margin: float


def bits_per_byte(bits: Array, n_bytes: Array, weights: Array) -> Array:
    """For each row of `bits`, which has a column for each text.

    >>> bits_per_byte(np.array([[6.0, 3.0]]), np.array([2, 4]), np.array([1, 1])).tolist()
    [1.5]
    """
    return np.asarray(bits @ weights / (n_bytes @ weights))


def difference(bits: Array, baseline: Array, n_bytes: Array, weights: Array) -> Difference:
    """How many more bits per byte than the baseline. Both have a row a seed, and a column a text.

    The margin covers both chances: which seeds were used, and which texts were drawn.
    """
    more = bits - baseline
    by_seed = bits_per_byte(more, n_bytes, weights)
    mean = float(by_seed.mean())
    by_text = weights * (more.mean(0) - mean * n_bytes) / (n_bytes @ weights) * len(n_bytes)
    return Difference(mean, math.hypot(_margin(by_seed), _margin(by_text), _ROUNDING))


def _margin(values: Array) -> float:
    """Half the width of the 95% interval of their mean."""
    if not (freedom := len(values) - 1):
        return math.inf
    t = _T[freedom - 1] if freedom <= len(_T) else 1.96 + 2.4 / freedom + 3 / freedom**2
    return float(t * values.std(ddof=1) / math.sqrt(len(values)))
