"""Relays, which keep the slices of a large shuffle from growing with the square of its units.

They form a butterfly network. A relay takes the rows of `RADIX` senders whose destinations end in
the same digits, so it holds about as much as one sender, and each level settles one more digit.
"""

from collections.abc import Callable
from typing import Any

import pyarrow as pa

from newsmill.transforms.work.partitions import Partitions, Routed

RADIX = 64

# Up to so many partitions, slices cost less than moving all rows once more.
_MOST_WITHOUT_RELAY = 256
_DESTINATION = "destination"


def levels_for(partitions: Partitions) -> int:
    """How many relays a row passes on its way from one step to the next.

    >>> [levels_for(Partitions(count)) for count in (100, 4_000, 40_000)]
    [0, 1, 2]
    """
    levels = 0
    while partitions.count > _MOST_WITHOUT_RELAY * RADIX**levels:
        levels += 1
    return levels


def to_relays(
    function: Callable[..., Routed | None], radix: int, sender: int, *rows: Any
) -> Routed | None:
    """What `function` routes, sent to the first level of relays instead."""
    if not (routed := function(sender, *rows)):
        return None
    return _hop(routed.rows.append_column(_DESTINATION, pa.array(routed.units)), sender, radix)


def relay(span: int | None, sender: int, rows: pa.Table) -> Routed:
    """Pass rows on to the relays that serve `span` senders each, or else to their destinations."""
    if span:
        return _hop(rows, sender, span)
    return Routed(rows.drop_columns(_DESTINATION), rows[_DESTINATION].to_numpy())


def _hop(rows: pa.Table, sender: int, span: int) -> Routed:
    return Routed(rows, sender - sender % span + rows[_DESTINATION].to_numpy() % span)
