"""The signals: measures of an article that are stored as columns of `documents`.

A corpus remembers them by name, so a name never changes.
"""

from collections.abc import Callable
from typing import NamedTuple

import pyarrow as pa


class Signal(NamedTuple):
    """A column of `type`. `measure` gives its values for a table of finished articles."""

    name: str
    measure: Callable[[pa.Table], pa.Array]
    type: pa.DataType


SIGNALS: tuple[Signal, ...] = ()
